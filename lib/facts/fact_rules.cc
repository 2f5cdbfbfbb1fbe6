#include "facts/fact_rules.h"

#include <algorithm>

namespace inferdiag::core {

FactRules::FactRules(std::vector<FactRule> facts, std::vector<Setting> settings, std::vector<Milestone> milestones,
                     PatternSet& patterns)
    : facts_(std::move(facts)), settings_(std::move(settings)), milestones_(std::move(milestones)) {
  for (const FactRule& rule : facts_) {
    for (const Pattern& pattern : rule.patterns) fact_patterns_.Add(pattern, &rule);
  }
  fact_patterns_.JoinSet(patterns);
  for (const Milestone& milestone : milestones_) {
    for (const Pattern& pattern : milestone.patterns) milestone_patterns_.Add(pattern, &milestone);
  }
  milestone_patterns_.JoinSet(patterns, PatternSet::Skips::kRestOfGroup);
  for (const Setting& setting : settings_) {
    settings_by_name_.emplace(setting.id, &setting);
    for (const std::string& alias : setting.aliases) settings_by_name_.emplace(alias, &setting);
  }
}

const Setting* FactRules::SettingNamed(std::string_view name) const {
  const auto found = settings_by_name_.find(name);
  return found == settings_by_name_.end() ? nullptr : found->second;
}

bool FactRules::IsInteger(std::string_view fact) const {
  return std::ranges::any_of(settings_,
                             [&](const Setting& setting) { return setting.integer && setting.fact == fact; });
}

}  // namespace inferdiag::core
