#pragma once

#include "preflight/launch_rules.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// Whether a device, a toolkit and an engine support what the request names. Throws if its type is not one.
Compatibility AnswerCompat(const Request& request, const LaunchRules& rules);

}  // namespace inferdiag::core
