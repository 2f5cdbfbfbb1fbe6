#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "catalog/entries/entry_readers.h"
#include "catalog/packed_knowledge.h"
#include "rules/rule_set.h"

namespace inferdiag::core {

// The packed entries and those that a site added, read one list at a time. An entry of a later document comes before
// those of earlier ones, and replaces one with the same id.
class Knowledge {
 public:
  Knowledge(const PackedKnowledge& packed, std::vector<KnowledgeFile> added)
      : packed_(&packed), added_(std::move(added)) {}

  template <typename Entry>
  std::vector<Entry> All(std::vector<Entry> KnowledgeFile::*list) const {
    std::vector<Entry> entries;
    std::unordered_set<std::string> added_ids;
    for (auto document = added_.rbegin(); document != added_.rend(); ++document) {
      for (const Entry& entry : (*document).*list) {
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

  // It points into this.
  RuleSet::Contents Rules() const;

 private:
  void ForEachPacked(std::string_view key,
                     absl::FunctionRef<void(const Json&, PatternReader&, std::string_view file)> take) const;
  std::vector<Pattern> PatternsAt(PackedKnowledge::Slice numbers) const;
  Rule ReadPackedRule(const PackedKnowledge::RuleEntry& entry) const;

  const PackedKnowledge* packed_;
  std::vector<KnowledgeFile> added_;
};

}  // namespace inferdiag::core
