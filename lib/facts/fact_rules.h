#pragma once

#include <string_view>
#include <vector>

#include "facts/fact_entries.h"
#include "match/pattern_set.h"

namespace inferdiag::core {

// All that is known about reading facts and milestones from lines. Immutable.
class FactRules {
 public:
  // Adds its patterns to `patterns`.
  FactRules(std::vector<FactRule> facts, std::vector<Setting> settings, std::vector<Milestone> milestones,
            PatternSet& patterns);

  // The pattern groups point into this object's vectors.
  FactRules(const FactRules&) = delete;
  FactRules& operator=(const FactRules&) = delete;

  const PatternGroup<const FactRule*>& fact_patterns() const { return fact_patterns_; }
  const PatternGroup<const Milestone*>& milestone_patterns() const { return milestone_patterns_; }
  const std::vector<Milestone>& milestones() const { return milestones_; }

  // Null if there is none.
  const Setting* SettingNamed(std::string_view name) const;
  bool IsInteger(std::string_view fact) const;

 private:
  std::vector<FactRule> facts_;
  std::vector<Setting> settings_;
  std::vector<Milestone> milestones_;
  PatternGroup<const FactRule*> fact_patterns_;
  PatternGroup<const Milestone*> milestone_patterns_;
  NameMap<const Setting*> settings_by_name_;
};

}  // namespace inferdiag::core
