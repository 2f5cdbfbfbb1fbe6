#pragma once

#include "base/environment.h"
#include "launch/launch.h"
#include "preflight/checks/evaluator.h"
#include "preflight/cluster/cluster_node.h"

// A cluster is checked in two steps. First each node inspects itself. Then one process receives all the nodes, and
// checks the launch with the facts of each.
namespace inferdiag::core {

// The first step. Adds this machine's devices, software, variables and copy of the model to `node`. Keeps only the
// packages and variables that matter for a launch, and never a secret.
ClusterNode InspectLocalNode(ClusterNode node, const Launch& launch, const GivenFacts& launch_facts,
                             const Request& request, const LaunchRules& rules);

// The second step. The launch's own facts take priority, then the node's, then the variables of `caller`.
void AddNodeFacts(const ClusterNode& node, const Launch& launch, const Environment& caller, const LaunchRules& rules,
                  GivenFacts& given);
// Adds nothing if the node inspected a different model from the one that the launch names.
void AddModelFactsFromNode(const ClusterNode& node, const LaunchRules& rules, GivenFacts& given);

Inventory InventoryOf(const ClusterNode& node);

}  // namespace inferdiag::core
