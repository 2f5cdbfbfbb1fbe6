#pragma once

#include <span>

#include "render/translator.h"
#include "render/view/view.h"
#include "result/preflight_results.h"

namespace inferdiag::core::render {

// One lane for each process; `processes` must not be empty. The axis is logarithmic on both sides of the first failure,
// because a failure spreads in seconds through a log that may last for days:
//
//                           -1 h    -1 min   -1 s    0    +1 s   +10 s
//   failed first   rank 1    o--------o--------------X
//   lost its peer  rank 0    o--------o--------------|------x
Timeline TimelineOf(std::span<const Process> processes, const Translator& translate);

// A bar for each device of a cluster. If no cluster was checked, a bar for each rank.
MemoryBars MemoryBarsOf(const Preflight& preflight, const Translator& translate);

}  // namespace inferdiag::core::render
