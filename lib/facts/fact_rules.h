#pragma once

#include <string_view>
#include <vector>

#include "facts/fact_entries.h"
#include "log/parse/pattern_index.h"

namespace inferdiag::core {

// All that is known of how to read facts from lines. Immutable.
class FactRules {
 public:
  // One of a fact rule's patterns.
  struct Wording {
    const FactRule* rule;
    size_t number;
    bool captures;
  };

  FactRules(std::vector<FactRule> facts, std::vector<Setting> settings, std::vector<Milestone> milestones,
            PatternBank& bank);
  // The indexes point into the lists.
  FactRules(const FactRules&) = delete;
  FactRules& operator=(const FactRules&) = delete;

  const PatternIndex<Wording>& facts() const { return fact_index_; }
  const std::vector<Milestone>& milestones() const { return milestones_; }

  bool HasMilestoneIn(const Sifted& message) const { return milestone_index_.Matches(message); }
  // Both are null if there is none.
  const Milestone* MilestoneOf(const Sifted& message) const { return milestone_index_.FirstMatch(message); }
  const Setting* SettingNamed(std::string_view name) const;

  bool IsInteger(std::string_view fact) const;

 private:
  std::vector<FactRule> facts_;
  std::vector<Setting> settings_;
  std::vector<Milestone> milestones_;
  PatternIndex<Wording> fact_index_;
  PatternIndex<const Milestone*> milestone_index_;
  NameMap<const Setting*> settings_by_name_;
};

}  // namespace inferdiag::core
