#pragma once

#include "base/json_writer.h"
#include "result/triage.h"

namespace inferdiag::core {

JsonOut MembersOf(const Triage& triage);

}  // namespace inferdiag::core
