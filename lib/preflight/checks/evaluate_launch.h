#pragma once

#include <vector>

#include "preflight/checks/check_results.h"
#include "preflight/facts/device_facts.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// All of a preflight but the corrected command. The launch must work on each kind of device, and fails on one only if
// it does so whatever that device turns out to be.
Preflight Judge(const std::vector<Alternatives>& kinds, const Request& request, const LaunchRules& rules,
                Detail detail = Detail::kAll);

}  // namespace inferdiag::core
