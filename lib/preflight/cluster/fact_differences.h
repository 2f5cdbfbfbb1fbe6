#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "facts/consistency_rule.h"
#include "result/report.h"

namespace inferdiag::core {

struct NodeFacts {
  std::string name;
  NameMap<std::string> facts;
};

// The first rule that covers the fact. Null if nodes are free to differ in this fact.
const ConsistencyRule* FindConsistencyRule(std::string_view fact, std::span<const ConsistencyRule> rules);

// The facts that should be the same on all nodes, according to the consistency rules, but are not.
std::vector<Difference> FindFactDifferences(std::span<const NodeFacts> nodes,
                                            std::span<const ConsistencyRule> consistency_rules, Language language);

}  // namespace inferdiag::core
