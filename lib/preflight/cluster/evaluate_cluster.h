#pragma once

#include "preflight/facts/fact_gatherer.h"

namespace inferdiag::core {

// Like EvaluateLaunch(), for a cluster. The checks run once for each node that has devices. They see the facts of that
// node, and also facts about the whole cluster, such as cluster_devices.
//
// An error on some nodes is fatal only if the other nodes are not enough. Take three nodes with 8 GPUs each, where the
// GPUs of node c are already full:
//
//   the launch needs 16 GPUs   nodes a and b are enough, so the result is a warning "on c: ..."
//   the launch needs 24 GPUs   node c is needed, so the result is an error "on c: ..."
//
// The result also lists the facts in which the nodes differ.
Preflight EvaluateOnCluster(const Launch& launch, FactGatherer& gatherer, const Request& request,
                            const LaunchRules& rules);

}  // namespace inferdiag::core
