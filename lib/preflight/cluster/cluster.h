#pragma once

#include "preflight/facts/inspection.h"

namespace inferdiag::core {

// As Judge(), for the nodes of the inspection. The launch is judged on each node that has devices, with the facts of
// the whole beside its own. An error on some of them stays one only if the others cannot carry the launch.
Preflight JudgeOnCluster(const Launch& launch, Inspection& inspection, const Request& request,
                         const LaunchRules& rules);

}  // namespace inferdiag::core
