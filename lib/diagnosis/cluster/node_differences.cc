#include "diagnosis/cluster/node_differences.h"

#include <algorithm>
#include <map>

#include "base/limits.h"
#include "preflight/cluster/fact_differences.h"

namespace inferdiag::core {
namespace {

constexpr std::string_view kVariable = "env.";

struct Node {
  std::string name;
  Setup setup;
};

// A version in a path is the version that ran. Other facts that appear only in passing may be about something else.
bool IsComparable(std::string_view name, const Observation& seen) {
  const bool exact = name.ends_with("_version") || name.starts_with(kVariable);
  return seen.priority >= (exact ? FactPriority::kTrace : FactPriority::kMark) &&
         seen.value.find('$') == std::string::npos;
}

// Whether the node's log would show a variable if the variable were set. `priority` tells how another log showed it.
// A library always logs its variables, so one logged NCCL_* variable means that the other NCCL_* variables would be
// logged too. Likewise, a log that lists one variable in a command or a dump would list the others there.
bool WouldShow(const Setup& setup, std::string_view variable, FactPriority priority) {
  const std::string_view family =
      priority == FactPriority::kLogged ? variable.substr(0, variable.find('_')) : kVariable;
  const NameMap<Setup::Value>& facts = setup.facts();
  for (auto fact = facts.lower_bound(family); fact != facts.end() && fact->first.starts_with(family); ++fact) {
    if (priority == FactPriority::kLogged || fact->second.observation.priority == priority) return true;
  }
  return false;
}

// "2.6.0" and "2.6.0+cu124", or "12.4" and "12.4.1", are the same version, printed by two programs.
bool AreOneVersion(const Difference& difference) {
  const auto begins = [](const std::string& whole, const std::string& part) {
    const std::string_view rest = whole.starts_with(part) ? std::string_view(whole).substr(part.size()) : "?";
    return rest.starts_with('+') || (rest.starts_with('.') && std::ranges::count(part, '.') == 1);
  };
  if (!difference.name.ends_with("_version") || difference.sides.size() != 2) return false;
  const std::string one = difference.sides[0].value.value_or("");
  const std::string other = difference.sides[1].value.value_or("");
  return begins(one, other) || begins(other, one);
}

NameMap<Node> NodesOf(std::span<const RunContext* const> run_contexts) {
  NameMap<Node> nodes;
  for (const RunContext* run_context : run_contexts) {
    if (run_context->source_info.IsAuxiliaryLog() || !run_context->source->has_text) continue;
    const bool named = !run_context->host.empty();
    const auto [node, added] = nodes.try_emplace(named ? run_context->host : run_context->source_info.owner);
    if (added) node->second.name = named ? run_context->host : run_context->source->name;
    node->second.setup.Borrow(run_context->setup);
  }
  return nodes;
}

struct SharedFact {
  FactPriority priority = FactPriority::kGuess;  // The highest on any node.
  std::vector<const Node*> nodes;                // The nodes that have a comparable value.
};

std::map<std::string_view, SharedFact> FactsOn(const NameMap<Node>& nodes) {
  std::map<std::string_view, SharedFact> facts;
  for (const auto& [key, node] : nodes) {
    for (const auto& [name, value] : node.setup.facts()) {
      SharedFact& fact = facts[name];
      fact.priority = std::max(fact.priority, value.observation.priority);
      if (IsComparable(name, value.observation)) fact.nodes.push_back(&node);
    }
  }
  return facts;
}

// The nodes whose logs give the fact's value, or show that the fact is not set.
std::vector<NodeFacts> NodesThatShow(const std::string& name, const SharedFact& fact, const NameMap<Node>& nodes) {
  std::vector<NodeFacts> shown;
  const auto add = [&](const Node& node) {
    const auto value = node.setup.facts().find(name);
    if (value == node.setup.facts().end()) {
      if (WouldShow(node.setup, name, fact.priority)) shown.push_back({node.name});
    } else if (IsComparable(name, value->second.observation)) {
      shown.push_back({node.name, {{name, value->second.observation.value}}});
    }
  };
  // Only a variable can be seen to be unset, so only a variable needs a look at every node.
  if (name.starts_with(kVariable) && fact.priority >= FactPriority::kCommand) {
    for (const auto& [key, node] : nodes) add(node);
  } else {
    for (const Node* node : fact.nodes) add(*node);
  }
  return shown;
}

}  // namespace

std::vector<Difference> DifferencesIn(std::span<const RunContext* const> run_contexts, const Catalog& catalog,
                                      Language language) {
  if (run_contexts.size() < 2) return {};
  const NameMap<Node> nodes = NodesOf(run_contexts);
  if (nodes.size() < 2) return {};
  std::vector<Difference> differences;
  for (const auto& [key, fact] : FactsOn(nodes)) {
    if (differences.size() == limits::kFindingsPerList) break;
    if (fact.nodes.size() < (key.starts_with(kVariable) ? 1U : 2U)) continue;
    const std::string name(key);
    const auto& rules = catalog.consistency_rules();
    if (FindConsistencyRule(name, rules) == nullptr) continue;
    for (Difference& difference : FindFactDifferences(NodesThatShow(name, fact, nodes), rules, language)) {
      if (!AreOneVersion(difference)) differences.push_back(std::move(difference));
    }
  }
  return differences;
}

}  // namespace inferdiag::core
