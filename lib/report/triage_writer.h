#pragma once

#include "base/json_writer.h"
#include "report/triage.h"

namespace inferdiag::core {

JsonOut MembersOf(const Triage& triage);

}  // namespace inferdiag::core
