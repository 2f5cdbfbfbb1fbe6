#pragma once

#include <vector>

#include "compat/device_facts.h"
#include "compat/statements.h"
#include "report/answers.h"

namespace inferdiag::core {

// All of a preflight but the corrected command. The launch must work on each kind of device, and fails on one only if
// it does so whatever that device turns out to be.
Preflight Judge(const std::vector<Alternatives>& kinds, const Request& request, const CompatRules& rules,
                Detail detail = Detail::kAll);

}  // namespace inferdiag::core
