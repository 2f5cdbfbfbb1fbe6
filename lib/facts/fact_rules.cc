#include "facts/fact_rules.h"

#include <algorithm>

namespace inferdiag::core {

FactRules::FactRules(std::vector<FactRule> facts, std::vector<Setting> settings, std::vector<Milestone> milestones,
                     PatternBank& bank)
    : facts_(std::move(facts)),
      settings_(std::move(settings)),
      milestones_(std::move(milestones)),
      fact_index_(bank),
      milestone_index_(bank) {
  size_t number = 0;
  for (const FactRule& rule : facts_) {
    for (const Pattern& pattern : rule.patterns) {
      fact_index_.Add(pattern, {&rule, number++, pattern.MayCapture()});
    }
  }
  for (const Milestone& milestone : milestones_) {
    using enum Milestone::Kind;
    // These three begin and end things, and the others only show how far the engine has come.
    const bool each_counts = milestone.kind == kStart || milestone.kind == kReady || milestone.kind == kShutdown;
    for (const Pattern& pattern : milestone.patterns) {
      milestone_index_.Add(pattern, &milestone, each_counts ? Counting::kEach : Counting::kFirstAndLast);
    }
  }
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
