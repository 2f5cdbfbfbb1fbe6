#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "catalog/entries/entry_readers.h"
#include "catalog/packed_knowledge.h"
#include "rules/rule_set.h"

namespace inferdiag::core {

// Merges the built-in (packed) entries with the entries of a site's files, one kind of entry at a time.
//
// A later file's entries come before an earlier file's, and the built-in entries come last. An entry replaces any
// entry of the same kind and id that would come after it. Three things refer across files, and are resolved here:
//
//   "explains": ["@lost-peer"]             becomes the ids of all rules with the tag "lost-peer"
//   "fixes": [{"use": "enlarge-dev-shm"}]  becomes the fixes of that remedy
//   "disable": ["port-in-use"]             keeps that rule and its constraints, but they never match
//
// The rules and constraints that it returns point into it.
class Knowledge {
 public:
  Knowledge(const PackedKnowledge& packed, std::vector<KnowledgeFile> added)
      : packed_(&packed), added_(std::move(added)) {}

  template <typename Entry>
  std::vector<Entry> All(std::vector<Entry> KnowledgeFile::*list) const {
    std::vector<Entry> entries;
    std::unordered_set<std::string> added_ids;
    for (auto file = added_.rbegin(); file != added_.rend(); ++file) {
      for (const Entry& entry : (*file).*list) {
        if (added_ids.insert(entry.id).second) entries.push_back(entry);
      }
    }
    ForEachList([&](std::string_view key, auto member, auto read) {
      if constexpr (std::is_same_v<decltype(member), decltype(list)>) {
        ForEachPacked(key, [&](const Json& json, PatternReader& patterns, std::string_view file) {
          Entry entry = read(json, patterns);
          if constexpr (requires { entry.file; }) entry.file = file;
          if (!added_ids.contains(entry.id)) entries.push_back(std::move(entry));
        });
      }
    });
    return entries;
  }

  const std::vector<KnowledgeFile>& added() const { return added_; }

  RuleSet::Contents Rules() const;
  // Throws if a site's constraint uses an unknown tag or remedy, or if a file disables something that it cannot.
  std::vector<Constraint> Constraints() const;

 private:
  void ForEachPacked(std::string_view key,
                     absl::FunctionRef<void(const Json&, PatternReader&, std::string_view file)> take) const;
  std::vector<Pattern> PatternsAt(PackedKnowledge::Slice numbers) const;
  Rule ReadPackedRule(const PackedKnowledge::RuleEntry& entry) const;

  // In these, `place` says where the reference stands, for the error if it leads nowhere.
  std::vector<std::string> ExpandTags(const std::vector<std::string>& names, std::string_view own_id,
                                      const std::string& place) const;
  std::vector<Advice> FixesOfRemedy(const Advice& use, const std::string& place) const;
  Rule Resolve(Rule rule) const;
  Constraint::Details Resolve(Constraint::Details details, bool is_built_in, const std::string& place) const;

  std::vector<std::string> RulesTagged(std::string_view tag) const;
  void DisableRules(std::vector<RuleSet::Outline>& rules) const;
  void DisableConstraints(std::vector<Constraint>& constraints) const;

  const PackedKnowledge* packed_;
  std::vector<KnowledgeFile> added_;
  Once<std::vector<Remedy>> remedies_;
};

}  // namespace inferdiag::core
