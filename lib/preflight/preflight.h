#pragma once

#include "preflight/launch_rules.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// Of a file with several launches, on the one that fares worst. Throws if an input that the request names is bad.
Preflight RunPreflight(const Request& request, const LaunchRules& rules);

// Whether the constraint holds for one of the readings of an example.
bool HoldsFor(const Constraint& constraint, const Request& example, const LaunchRules& rules);

}  // namespace inferdiag::core
