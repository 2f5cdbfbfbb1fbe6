#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "facts/consistency_rule.h"
#include "facts/fact_entries.h"
#include "hardware/device_catalog.h"
#include "launch/engine.h"
#include "model/model_config.h"
#include "preflight/constraint.h"

namespace inferdiag::core {

// All that is known of what runs where. Immutable.
class LaunchRules {
 public:
  struct Entries {
    std::vector<Engine> engines;
    std::vector<Setting> settings;
    std::vector<ModuleGroup> module_groups;
    std::vector<Derivation> derivations;
    std::vector<Constraint> constraints;
    std::vector<ConsistencyRule> consistency_rules;
  };

  // One way to work a fact out.
  struct Way {
    const Derivation* derivation;
    std::span<const Derivation::Case> cases;
  };

  LaunchRules(std::unique_ptr<const DeviceCatalog> hardware, Entries entries, std::string version);
  // The index points into the lists.
  LaunchRules(const LaunchRules&) = delete;
  LaunchRules& operator=(const LaunchRules&) = delete;

  const DeviceCatalog& hardware() const { return *hardware_; }
  const std::vector<Engine>& engines() const { return entries_.engines; }
  const std::vector<ModuleGroup>& module_groups() const { return entries_.module_groups; }
  const std::vector<Constraint>& constraints() const { return entries_.constraints; }
  const std::vector<ConsistencyRule>& consistency_rules() const { return entries_.consistency_rules; }
  const std::string& version() const { return version_; }

  // In the order in which they are tried.
  std::span<const Way> WaysTo(const FactName& fact) const {
    return fact.slot() < ways_.size() ? ways_[fact.slot()] : std::span<const Way>();
  }
  // Each is null if there is none.
  const FactName* DerivedNamed(std::string_view name) const;
  const Engine* EngineNamed(std::string_view id) const;
  const Setting* SettingNamed(std::string_view name) const;

 private:
  std::unique_ptr<const DeviceCatalog> hardware_;
  Entries entries_;
  std::string version_;
  std::unordered_map<std::string_view, FactName> derived_;
  std::vector<std::vector<Way>> ways_;  // By slot.
};

}  // namespace inferdiag::core
