#pragma once

#include "diagnosis/incident.h"
#include "result/report.h"

namespace inferdiag::core {

// For an incident whose engine hung: the phase, the duration, and the last normal line of each rank.
Hang HangOf(const Incident& incident);

}  // namespace inferdiag::core
