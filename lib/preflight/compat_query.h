#pragma once

#include "preflight/launch_rules.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// The command `compat`: does this device support this data type or feature?
//
// The answer has three layers: the chip, the toolkit and the engine. For fp8 on an A100 with vLLM, the chip has no FP8
// arithmetic, but the engine can load FP8 weights and compute in 16 bits. So the verdict is `fallback`.
//
// Throws if the request names an unknown data type.
Compatibility AnswerCompat(const Request& request, const LaunchRules& rules);

}  // namespace inferdiag::core
