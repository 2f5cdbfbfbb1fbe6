#pragma once

#include <vector>

#include "preflight/checks/check_results.h"
#include "preflight/facts/device_facts.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// Runs the checks for one launch. The result is complete, apart from the corrected command.
//
// `kinds` has an entry for each kind of device that the launch uses, and the launch must work on all of them. An entry
// has several scenarios if we are not sure what the device is. For `--device A100` and a model that needs 60 GiB:
//
//   A100 with 40 GiB   fails
//   A100 with 80 GiB   works
//
// The launch fails only if it fails in every scenario. So this is a warning, which starts with "if the device is ...".
Preflight EvaluateLaunch(const std::vector<Scenarios>& kinds, const Request& request, const LaunchRules& rules,
                         Detail detail = Detail::kAll);

}  // namespace inferdiag::core
