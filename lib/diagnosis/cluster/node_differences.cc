#include "diagnosis/cluster/node_differences.h"

#include <algorithm>

#include "base/limits.h"
#include "preflight/cluster/fact_differences.h"

namespace inferdiag::core {
namespace {

constexpr std::string_view kVariable = "env.";

struct Node {
  std::string name;
  Setup setup;
};

// A version in a path is of what ran, but any other fact in passing may be about something else.
bool IsComparable(std::string_view name, const Observation& seen) {
  const bool exact = name.ends_with("_version") || name.starts_with(kVariable);
  return seen.priority >= (exact ? FactPriority::kTrace : FactPriority::kMark) &&
         seen.value.find('$') == std::string::npos;
}

// Whether a node's log would have shown a variable that another showed with this authority: it lists its variables in
// the same way, or has the lines of the library that always logs this one.
bool WouldShow(const Setup& setup, std::string_view variable, FactPriority priority) {
  if (!variable.starts_with(kVariable) || priority < FactPriority::kCommand) return false;
  const std::string_view family = variable.substr(0, variable.find('_'));
  return std::ranges::any_of(setup.facts(), [&](const auto& fact) {
    const FactPriority its = fact.second.observation.priority;
    if (priority == FactPriority::kLogged) return fact.first.starts_with(family);
    return fact.first.starts_with(kVariable) && its == priority;
  });
}

// "2.6.0" and "2.6.0+cu124", or "12.4" and "12.4.1", are one version as two programs print it.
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
    if (run_context->source_info->allowed_rules || !run_context->source->has_text) continue;
    const bool named = !run_context->host.empty();
    const auto [node, added] = nodes.try_emplace(named ? run_context->host : run_context->source_info->owner);
    if (added) node->second.name = named ? run_context->host : run_context->source->name;
    node->second.setup.Borrow(run_context->OwnSetup());
  }
  return nodes;
}

// Those whose logs say whether they have the fact.
std::vector<NodeFacts> WitnessesTo(const std::string& name, FactPriority priority, const NameMap<Node>& nodes) {
  std::vector<NodeFacts> witnesses;
  for (const auto& [key, node] : nodes) {
    const auto fact = node.setup.facts().find(name);
    if (fact == node.setup.facts().end()) {
      if (WouldShow(node.setup, name, priority)) witnesses.push_back({node.name});
    } else if (IsComparable(name, fact->second.observation)) {
      witnesses.push_back({node.name, {{name, fact->second.observation.value}}});
    }
  }
  return witnesses;
}

}  // namespace

std::vector<Difference> DifferencesIn(std::span<const RunContext* const> run_contexts, const Catalog& catalog,
                                      Language language) {
  if (run_contexts.size() < 2) return {};
  const NameMap<Node> nodes = NodesOf(run_contexts);
  NameMap<FactPriority> names;
  for (const auto& [key, node] : nodes) {
    for (const auto& [name, value] : node.setup.facts())
      names[name] = std::max(names[name], value.observation.priority);
  }
  std::vector<Difference> differences;
  for (const auto& [name, priority] : names) {
    const std::vector<NodeFacts> witnesses = WitnessesTo(name, priority, nodes);
    if (witnesses.size() < 2) continue;
    for (Difference& difference : DifferencesAmong(witnesses, catalog.launch_rules().consistency_rules(), language)) {
      if (!AreOneVersion(difference) && differences.size() < limits::kFindingsPerList) {
        differences.push_back(std::move(difference));
      }
    }
  }
  return differences;
}

}  // namespace inferdiag::core
