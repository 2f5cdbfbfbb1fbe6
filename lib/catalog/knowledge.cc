#include "catalog/knowledge.h"

#include <set>
#include <unordered_set>

namespace inferdiag::core {
namespace {

// Collects the patterns of the "log", "earlier" and "later" conditions, without repeats.
class ContextMatchPatterns {
 public:
  explicit ContextMatchPatterns(std::vector<Pattern> known) : all_(std::move(known)) {}

  void Add(const KnowledgeFile& file) {
    for (const Pattern& pattern : all_) sources_.insert(pattern.source());
    for (const Rule& rule : file.rules) {
      Add(rule.condition);
      for (const Advice& fix : rule.fixes) Add(fix.condition);
      for (const Advice& remedy : rule.ruled_out) Add(remedy.condition);
    }
    for (const Remedy& remedy : file.remedies) {
      for (const Advice& fix : *remedy.fixes) Add(fix.condition);
    }
    for (const Experiment& experiment : file.experiments) Add(experiment.advice.condition);
  }

  std::vector<Pattern> Take() && { return std::move(all_); }

 private:
  void Add(const Condition& condition) {
    for (const std::vector<Test>* tests : {&condition.when, &condition.unless}) {
      for (const Test& test : *tests) {
        if (!test.IsAboutContextMatches()) continue;
        for (const Pattern& pattern : test.patterns) {
          if (sources_.insert(pattern.source()).second) all_.push_back(pattern);
        }
      }
    }
  }

  std::vector<Pattern> all_;
  std::set<std::string_view> sources_;
};

}  // namespace

RuleSet::Contents Knowledge::Rules() const {
  std::vector<RuleSet::Outline> outlines;
  outlines.reserve(packed_->rules.size());
  std::unordered_set<std::string_view> added_ids;
  ContextMatchPatterns context_matches(PatternsAt(packed_->context_patterns));
  for (auto file = added_.rbegin(); file != added_.rend(); ++file) {
    context_matches.Add(*file);
    for (const Rule& rule : file->rules) {
      if (!added_ids.insert(rule.id).second) continue;
      const auto read = [this, &rule] { return Resolve(rule); };
      outlines.push_back(
          {rule.id, {rule.aliases.begin(), rule.aliases.end()}, rule.patterns, rule.dump_patterns, read});
    }
  }
  for (const PackedKnowledge::RuleEntry& entry : packed_->rules) {
    const std::string_view id = (*packed_)[entry.id];
    if (added_ids.contains(id)) continue;
    outlines.push_back(
        {id, entry.aliases.size == 0 ? std::vector<std::string_view>() : Split((*packed_)[entry.aliases], ' '),
         PatternsAt(entry.patterns), PatternsAt(entry.dump_patterns),
         [this, &entry] { return Resolve(ReadPackedRule(entry)); }});
  }
  DisableRules(outlines);
  return {std::move(outlines), std::move(context_matches).Take(),
          Lazy<std::vector<Experiment>>([this] { return All(&KnowledgeFile::experiments); }),
          Lazy<std::vector<CodeTable>>([this] { return All(&KnowledgeFile::code_tables); })};
}

void Knowledge::ForEachPacked(std::string_view key,
                              absl::FunctionRef<void(const Json&, PatternReader&, std::string_view)> take) const {
  PatternReader patterns(*packed_);
  for (const PackedKnowledge::List& list : packed_->lists) {
    if ((*packed_)[list.key] != key) continue;
    ReadPackedJson((*packed_)[list.json], [&](const Json& entries) {
      entries.ForEachItem([&](const Json& entry) { take(entry, patterns, (*packed_)[list.file]); });
    });
  }
}

std::vector<Pattern> Knowledge::PatternsAt(PackedKnowledge::Slice numbers) const {
  std::vector<Pattern> patterns;
  patterns.reserve(numbers.size);
  for (const uint32_t number : packed_->pattern_numbers.subspan(numbers.offset, numbers.size)) {
    patterns.push_back(packed_->PatternOf(packed_->patterns[number]));
  }
  return patterns;
}

Rule Knowledge::ReadPackedRule(const PackedKnowledge::RuleEntry& entry) const {
  PatternReader patterns(*packed_);
  Rule rule;
  ReadPackedJson((*packed_)[entry.json], [&](const Json& json) { rule = ReadRule(json, patterns, {}); });
  rule.file = (*packed_)[entry.file];
  rule.is_built_in = true;
  return rule;
}

}  // namespace inferdiag::core
