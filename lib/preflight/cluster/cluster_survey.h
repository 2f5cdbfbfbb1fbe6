#pragma once

#include "base/environment.h"
#include "launch/launch.h"
#include "preflight/checks/evaluator.h"
#include "preflight/cluster/cluster_node.h"

// A node's facts: gathered on that node, and given to a launch on another.
namespace inferdiag::core {

// Adds this machine's devices, software, variables and copy of the model to what the caller said of `node`. Of its
// packages and variables only those that bear on a launch are kept, and no secret is.
ClusterNode SurveyThisMachine(ClusterNode node, const Launch& launch, const GivenFacts& of_launch,
                              const Request& request, const LaunchRules& rules);

// What the launch itself gave stands, and the variables of `caller` fill in for those that the node lacks.
void GiveNode(const ClusterNode& node, const Launch& launch, const Environment& caller, const LaunchRules& rules,
              GivenFacts& givens);
// Gives nothing if the node's copy is of another model than the launch's.
void GiveModelOn(const ClusterNode& node, const LaunchRules& rules, GivenFacts& givens);

Inventory InventoryOf(const ClusterNode& node);

}  // namespace inferdiag::core
