#pragma once

#include "diagnosis/incident.h"
#include "result/report.h"

namespace inferdiag::core {

// Says what became of the engine: sets `outcome`, `fatal` and `hang`.
void WriteOutcome(const Incident& incident, Report& report);

}  // namespace inferdiag::core
