// A program that the build runs. It checks the knowledge files, analyses their patterns, and writes the result as C++.

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <fstream>
#include <iostream>
#include <span>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/json_writer.h"
#include "base/limits.h"
#include "catalog/catalog.h"
#include "catalog/knowledge.h"
#include "mask/engine_words.h"
#include "match/required_literals.h"

namespace inferdiag::core {
namespace {

// Members that only a check reads. They are left out of the library.
const NameMap<std::vector<std::string>> kDropped = {{"prefixes", {"examples"}},    {"shapes", {"examples"}},
                                                    {"quotes", {"examples"}},      {"facts", {"examples"}},
                                                    {"milestones", {"examples"}},  {"probes", {"examples"}},
                                                    {"constraints", {"examples"}}, {"derivations", {"why", "sources"}}};

// Members that are packed apart from their entry, for ReadLazily().
const NameMap<std::vector<std::string>> kLazyMembers = {
    {"remedies", {"fixes"}},      {"constraints", {"title", "explanation", "fixes", "sources"}},
    {"code_tables", {"entries"}}, {"architectures", {"types"}},
    {"devices", {"sources"}},     {"engines", {"flags", "switches", "lists"}}};

std::span<const std::string> MembersIn(const NameMap<std::vector<std::string>>& table, std::string_view list) {
  const auto found = table.find(list);
  return found == table.end() ? std::span<const std::string>() : found->second;
}

// A site's entry may replace an entry with the same id. Among the built-in files, a repeated id is a mistake.
void CheckIdsAreUnique(const std::vector<KnowledgeFile>& documents) {
  NameMap<std::string> files;
  for (const KnowledgeFile& document : documents) {
    ForEachList([&](std::string_view key, auto list, auto /*read*/) {
      for (const auto& entry : document.*list) {
        const auto [earlier, added] = files.emplace(absl::StrFormat("%s[%s]", key, entry.id), document.name);
        if (added) continue;
        throw Error(Error::Kind::kBadRules,
                    absl::StrFormat("%s: %s: is also in %s", document.name, earlier->first, earlier->second));
      }
    });
  }
}

// A site's file may leave the Chinese out. A built-in file may not.
void CheckChineseIsPresent(const JsonOut& json, const std::string& file) {
  if (!json.is_structured()) return;
  if (json.contains("en") && !json.contains("zh")) {
    throw Error(Error::Kind::kBadRules, absl::StrFormat(R"(%s: the text %s needs a "zh")", file, json["en"].dump()));
  }
  for (const JsonOut& member : json) CheckChineseIsPresent(member, file);
}

// Replaces each formula that is written as clauses with its text, so that the library need not join them at start-up.
void JoinFormulas(JsonOut& json) {
  if (!json.is_structured()) return;
  for (const auto& [key, value] : json.items()) {
    if ((key != "if" && key != "is") || !value.is_structured()) {
      JoinFormulas(value);
      continue;
    }
    std::string text;
    ReadJson(key, value.dump(), Error::Kind::kBadRules,
             [&](const Json& clauses) { text = ReadFormulaText(clauses, PatternReader()); });
    value = text;
  }
}

// Writes the tables of a PackedKnowledge. Data that is read together is stored together, to touch fewer memory pages.
class Packer {
 public:
  Packer(const std::set<std::string>& patterns, std::string_view common_lines) {
    // Every scan reads all the keys, so they are stored together.
    std::vector<std::pair<std::string, RequiredLiterals<std::string>>> found;
    for (const std::string& source : patterns) {
      RequiredLiterals<std::string> literals = FindRequiredLiterals(source, common_lines);
      found.emplace_back(Store(literals.key), std::move(literals));
    }
    for (const std::string& source : patterns) {
      const auto& [key, literals] = found[numbers_.emplace(source, numbers_.size()).first->second];
      patterns_ += absl::StrFormat("{%s, {%s, %s, %s}},\n", Store(source), key, Store(literals.clauses),
                                   literals.reads_digits ? "true" : "false");
    }
  }

  // Call it for each file, in order of precedence.
  void AddLists(const std::string& file, const JsonOut& document) {
    for (const auto& [key, entries] : document.items()) {
      // The patterns of a pattern list are packed with the rules that use it.
      if (!entries.is_array() || key == "rules" || key == "pattern_lists") continue;
      JsonOut lean = entries;
      JoinFormulas(lean);
      for (JsonOut& entry : lean) Strip(key, entry);
      lists_ += absl::StrFormat("{%s, %s, %s},\n", Store(key), Store(file), Store(lean.dump()));
    }
    for (const JsonOut& rule : document.value("rules", JsonOut::array())) rules_[rule["id"]] = {file, rule};
  }

  std::string Write(const RuleSet::Contents& contents, const std::string& date, uint64_t hash,
                    const std::vector<uint32_t>& words) && {
    std::vector<std::string> names;
    for (const RuleSet::Outline& outline : contents.outlines) {
      const std::string aliases = Join({outline.aliases.begin(), outline.aliases.end()}, " ");
      const std::string tags = Join(outline.read().tags, " ");
      names.push_back(absl::StrFormat("%s, %s, %s", Store(outline.id), Store(aliases), Store(tags)));
    }
    std::string rules;
    for (size_t index = 0; index < names.size(); ++index) {
      const RuleSet::Outline& outline = contents.outlines[index];
      auto& [file, json] = rules_.find(outline.id)->second;
      // The patterns are packed apart, and `explain` shows only the examples that match.
      for (const char* member : {"patterns", "dump_patterns"}) json.erase(member);
      if (json.contains("examples")) json["examples"].erase("no_match");
      rules += absl::StrFormat("{%s, %s, %s, %s, %s},\n", names[index], Store(file), Store(json.dump()),
                               Number(outline.patterns), Number(outline.dump_patterns));
    }
    std::string later;
    for (const std::string& json : later_) later += absl::StrFormat("%s,\n", Store(json));
    const std::string context_matches = Number(contents.context_patterns);
    text_.append(simdjson::SIMDJSON_PADDING, ' ');
    return absl::StrFormat(R"(#include "catalog/packed_knowledge.h"
namespace inferdiag::core {
namespace {
constexpr char kText[] = "%s";
constexpr PackedKnowledge::PatternEntry kPatterns[] = {%s};
constexpr uint32_t kNumbers[] = {%s};
constexpr PackedKnowledge::List kLists[] = {%s};
constexpr PackedKnowledge::RuleEntry kRules[] = {%s};
constexpr PackedKnowledge::Slice kLater[] = {%s};
constexpr uint32_t kWords[] = {%s};
}
constexpr PackedKnowledge kPackedKnowledge = {"%s", %#xU, {kText, %d}, kPatterns, kNumbers, %s, kLists, kRules, kLater, kWords};
}
)",
                           absl::CEscape(text_), patterns_, pattern_numbers_, lists_, rules, later,
                           absl::StrJoin(words, ","), date, hash, text_.size(), context_matches);
  }

 private:
  // Store() and Number() return the C++ text of a Slice.
  std::string Store(std::string_view text) {
    text_ += text;
    return absl::StrFormat("{%d, %d}", text_.size() - text.size(), text.size());
  }

  std::string Number(const std::vector<Pattern>& patterns) {
    for (const Pattern& pattern : patterns) {
      pattern_numbers_ += absl::StrFormat("%d,", numbers_.find(pattern.source())->second);
    }
    numbered_ += patterns.size();
    return absl::StrFormat("{%d, %d}", numbered_ - patterns.size(), patterns.size());
  }

  void Strip(std::string_view list, JsonOut& entry) {
    for (const std::string& member : MembersIn(kDropped, list)) entry.erase(member);
    if (!kLazyMembers.contains(list)) return;
    JsonOut later = JsonOut::object();
    for (const std::string& member : MembersIn(kLazyMembers, list)) {
      if (entry.contains(member)) later[member] = entry[member];
      entry.erase(member);
    }
    entry["later"] = later_.size();
    later_.push_back(later.dump());
  }

  std::string text_;
  std::string patterns_;
  NameMap<size_t> numbers_;
  std::string pattern_numbers_;
  size_t numbered_ = 0;
  std::string lists_;
  NameMap<std::pair<std::string, JsonOut>> rules_;
  std::vector<std::string> later_;
};

// Collects the words of engines' messages, which are the patterns and the examples. All other text is our own.
void AddMessages(const JsonOut& json, bool is_message, std::vector<uint32_t>& hashes) {
  if (json.is_string() && is_message) {
    static const auto& syntax = *new Pattern(R"(\\[a-zA-Z]|\(\?P<\w+>|\(\?\w*[:)])");
    std::string text = json;
    for (auto match = syntax.Find(text); match; match = syntax.Find(text, match->begin)) {
      text.replace(match->begin, match->end - match->begin, "");
    }
    EngineWords::AddMessage(text, hashes);
  }
  if (!json.is_structured()) return;
  for (const auto& [key, value] : json.items()) {
    const bool holds_messages =
        key == "patterns" || key == "details" || key == "when" || key == "log" || key == "names";
    if (key != "no_match" && key != "use") AddMessages(value, is_message || holds_messages, hashes);
  }
}

std::vector<uint32_t> WordsOfEngines(const std::string& folder, const std::vector<JsonOut>& documents) {
  std::vector<uint32_t> hashes;
  EngineWords::AddLinesOfList(ReadWhole(PathIn(folder, "engine-words.txt"), limits::kJsonBytes), hashes);
  for (const JsonOut& document : documents) AddMessages(document, false, hashes);
  std::ranges::sort(hashes);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes;
}

std::string Pack(const std::string& folder) {
  const std::string date(Trim(ReadWhole(PathIn(folder, "review-date.txt"), limits::kJsonBytes)));
  PatternReader patterns;
  std::vector<KnowledgeFile> documents;
  std::vector<JsonOut> originals;
  uint64_t hash = kHashSeed;
  for (const std::string& path : KnowledgeFilesAt(folder)) {
    const std::string json = ReadWhole(path, limits::kJsonBytes);
    documents.push_back(ReadKnowledgeFile(path.substr(folder.size() + 1), json, patterns));
    hash = StableHash(originals.emplace_back(JsonOut::parse(json)).dump(), hash);
    CheckChineseIsPresent(originals.back(), documents.back().name);
  }
  CheckIdsAreUnique(documents);
  const PackedKnowledge nothing;
  Catalog(nothing, documents, date).CheckReferences();

  Packer packer(patterns.checked(), ReadWhole(PathIn(folder, "common-lines.txt"), limits::kJsonBytes));
  for (size_t left = documents.size(); left > 0; --left) packer.AddLists(documents[left - 1].name, originals[left - 1]);
  return std::move(packer).Write(Knowledge(nothing, std::move(documents)).Rules(), date, hash,
                                 WordsOfEngines(folder, originals));
}

}  // namespace
}  // namespace inferdiag::core

int main(int argc, char** argv) try {
  const std::span<char*> arguments(argv, argc);
  if (arguments.size() != 3) throw std::invalid_argument("usage: pack_knowledge FOLDER OUTPUT");
  const std::string source = inferdiag::core::Pack(arguments[1]);
  std::ofstream output(arguments[2]);
  return (output << source << std::flush) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
