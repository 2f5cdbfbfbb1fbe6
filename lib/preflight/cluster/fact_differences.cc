#include "preflight/cluster/fact_differences.h"

#include <algorithm>
#include <map>
#include <set>

namespace inferdiag::core {
namespace {

std::vector<Difference::Side> SidesOn(std::string_view name, std::span<const NodeFacts> nodes) {
  std::vector<Difference::Side> sides;
  std::map<std::optional<std::string>, size_t> indexes;
  for (const NodeFacts& node : nodes) {
    const auto fact = node.facts.find(name);
    const std::optional<std::string> value =
        fact == node.facts.end() ? std::nullopt : std::optional(ValidUtf8(fact->second));
    const auto [index, is_new] = indexes.try_emplace(value, sides.size());
    if (is_new) sides.push_back({value});
    sides[index->second].nodes.push_back(ValidUtf8(node.name));
  }
  std::ranges::stable_sort(sides, {}, [](const Difference::Side& side) { return side.nodes.size(); });
  return sides;
}

}  // namespace

const ConsistencyRule* FindConsistencyRule(std::string_view fact, std::span<const ConsistencyRule> rules) {
  const auto found = std::ranges::find_if(rules, [&](const ConsistencyRule& it) {
    return it.names.MatchesAllOf(fact) && !(it.except && it.except->MatchesAllOf(fact));
  });
  return found == rules.end() ? nullptr : &*found;
}

std::vector<Difference> FindFactDifferences(std::span<const NodeFacts> nodes,
                                            std::span<const ConsistencyRule> consistency_rules, Language language) {
  std::set<std::string_view> names;
  for (const NodeFacts& node : nodes) {
    for (const auto& [name, value] : node.facts) names.insert(name);
  }
  std::vector<Difference> differences;
  for (const std::string_view name : names) {
    const ConsistencyRule* rule = FindConsistencyRule(name, consistency_rules);
    if (rule == nullptr) continue;
    std::vector<Difference::Side> sides = SidesOn(name, nodes);
    const bool all_have_it = std::ranges::all_of(sides, [](const auto& side) { return side.value.has_value(); });
    if (sides.size() < 2 || (rule->only_presence && all_have_it)) continue;
    differences.push_back({ValidUtf8(name), std::move(sides), rule->why.In(language)});
  }
  return differences;
}

}  // namespace inferdiag::core
