#pragma once

#include <vector>

#include "preflight/cluster/cluster_node.h"
#include "preflight/launch_rules.h"

namespace inferdiag::core {

// Compares the nodes' devices, free memory, software, variables and copies of the model. Close sizes count as equal.
std::vector<Difference> DifferencesAmongNodes(const std::vector<const ClusterNode*>& nodes, const LaunchRules& rules,
                                              Language language);

// How many different copies of the model the nodes have.
int64_t CountModelCopies(const std::vector<const ClusterNode*>& nodes);

}  // namespace inferdiag::core
