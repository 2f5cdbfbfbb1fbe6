#include "preflight/cluster/cluster_survey.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "facts/launch_syntax.h"
#include "facts/setup.h"
#include "hardware/probing.h"
#include "preflight/facts/host_facts.h"
#include "preflight/facts/model_facts.h"
#include "secrets/secrets.h"

namespace inferdiag::core {
namespace {

using Names = std::set<std::string, std::less<>>;

// Each machine has its own, so these mean nothing on another.
Names VisibilityVariables(const DeviceCatalog& hardware) {
  Names names;
  for (const Vendor& vendor : hardware.vendors()) {
    for (const Vendor::Visibility& step : vendor.visibility) names.insert(step.variables.begin(), step.variables.end());
  }
  return names;
}

bool IsCompared(std::string_view fact, const LaunchRules& rules) {
  return std::ranges::any_of(rules.consistency_rules(), [&](const ConsistencyRule& it) {
    return it.names.MatchesAllOf(fact) && !(it.except && it.except->MatchesAllOf(fact));
  });
}

void AddVariables(const Environment& host, const LaunchRules& rules, ClusterNode& node) {
  const Names visibility = VisibilityVariables(rules.hardware());
  for (const auto& [name, value] : host) {
    const std::string fact = "env." + name;
    if (!IsSecret(name, value) && (visibility.contains(name) || IsCompared(fact, rules)))
      node.facts.emplace(fact, Head(value, limits::kValueBytes));
  }
}

// The caller lists all that is installed, since only the knowledge says what matters.
void DropOtherPackages(const GivenFacts& of_launch, const LaunchRules& rules, ClusterNode& node) {
  Names wanted;
  const std::string shared = Evaluator(rules, of_launch).TextOf("cluster_packages");
  for (const std::string_view package : Split(shared, ',')) wanted.insert(VersionFact(package));
  const Engine* launched = rules.EngineNamed(Evaluator(rules, of_launch).TextOf("engine"));
  for (const Engine& engine : rules.engines()) {
    if (launched != nullptr && launched != &engine) continue;
    for (const std::string& package : engine.packages) wanted.insert(VersionFact(package));
  }
  std::erase_if(node.facts,
                [&](const auto& fact) { return fact.first.ends_with("_version") && !wanted.contains(fact.first); });
}

// The packages beside the launch's own program replace the caller's, unless the ranks are Ray's workers.
void AddMachine(const Launch& launch, bool uses_ray, const Environment& host, const LaunchRules& rules,
                ClusterNode& node) {
  GivenFacts machine;
  GiveThisMachine(launch, {{"PATH", ValueIn(host, "PATH")}}, rules, machine);
  // The addresses in a command are those of the one node that runs it.
  machine.facts.erase("addresses");
  machine.facts.erase("env.PATH");
  for (const auto& [name, given] : machine.facts) {
    if (!uses_ray && name.ends_with("_version")) node.facts.erase(name);
    node.facts.emplace(name, given.value.Text().value_or(""));
  }
  AddVariables(host, rules, node);
}

void AddModel(const Launch& launch, const GivenFacts& of_launch, const Environment& host, const LaunchRules& rules,
              ClusterNode& node) {
  GivenFacts with_model = of_launch;
  GiveModelOf(launch, host, rules, with_model);
  for (const auto& [name, given] : with_model.facts) {
    if (!of_launch.facts.contains(name)) node.model.emplace(name, given.value.Text().value_or(""));
  }
  if (!node.model.empty()) node.model["model"] = Evaluator(rules, of_launch).TextOf("model");
}

}  // namespace

ClusterNode SurveyThisMachine(ClusterNode node, const Launch& launch, const GivenFacts& of_launch,
                              const Request& request, const LaunchRules& rules) {
  const Environment host = EnvironmentOfProcess();
  const bool uses_ray = Evaluator(rules, of_launch)["uses_ray"].Truth() == true;
  DropOtherPackages(of_launch, rules, node);
  // The caller's packages are then not the launch's, and in a container nor is the rest of this machine.
  if (launch.container || (launch.other_python && !uses_ray))
    std::erase_if(node.facts, [](const auto& fact) { return fact.first.ends_with("_version"); });
  if (!launch.container) AddMachine(launch, uses_ray, host, rules, node);
  node.facts.emplace("here", "false");
  AddModel(launch, of_launch, host, rules, node);

  Inventory inventory = ProbeThisMachine(rules.hardware(), request.probe_timeout);
  for (const auto& [name, fact] : inventory.facts) node.facts[name] = TextOf(fact);
  if (inventory.devices.empty() && !inventory.problems.empty())
    node.facts["probe_problem"] = Join(inventory.problems, "; ");
  node.devices = std::move(inventory.devices);
  return node;
}

void GiveNode(const ClusterNode& node, const Launch& launch, const Environment& caller, const LaunchRules& rules,
              GivenFacts& givens) {
  const Names visibility = VisibilityVariables(rules.hardware());
  // Ray picks the devices of its workers, whatever the command's own process may see.
  if (Evaluator(rules, givens)["uses_ray"].Truth() == true) {
    for (const std::string& name : visibility) givens.facts.erase("env." + name);
  }
  for (const auto& [name, text] : node.facts) givens.facts.emplace(name, GivenFacts::Given{Value(text)});
  givens.Set("node_problem", node.problem);
  if (launch.container || launch.elsewhere) return;
  for (const auto& [name, value] : caller) {
    if (visibility.contains(name)) continue;
    const bool reaches_it = launch.inherits && std::ranges::count(launch.touched, name) == 0;
    givens.facts.emplace("env." + name, GivenFacts::Given{reaches_it ? Value(value) : Value::Hidden()});
  }
}

void GiveModelOn(const ClusterNode& node, const LaunchRules& rules, GivenFacts& givens) {
  if (ValueIn(node.model, "model") != Evaluator(rules, givens).TextOf("model")) return;
  for (const auto& [name, text] : node.model) {
    if (name != "model") givens.facts.emplace(name, GivenFacts::Given{Value(text)});
  }
}

Inventory InventoryOf(const ClusterNode& node) {
  Inventory inventory{.devices = node.devices};
  if (std::string problem = ValueIn(node.facts, "probe_problem"); !problem.empty())
    inventory.problems.push_back(std::move(problem));
  return inventory;
}

}  // namespace inferdiag::core
