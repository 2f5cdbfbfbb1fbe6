#pragma once

#include <span>
#include <string>
#include <vector>

#include "facts/consistency_rule.h"
#include "result/report.h"

namespace inferdiag::core {

struct NodeFacts {
  std::string name;
  NameMap<std::string> facts;
};

// The facts that an agreement names and the nodes do not share. The first agreement that names a fact judges it.
std::vector<Difference> DifferencesAmong(std::span<const NodeFacts> nodes,
                                         std::span<const ConsistencyRule> consistency_rules, Language language);

}  // namespace inferdiag::core
