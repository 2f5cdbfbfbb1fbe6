#pragma once

#include <span>
#include <vector>

#include "diagnosis/cluster/process_timelines.h"

namespace inferdiag::core {

// The processes of the one rank or node that stopped printing before its peers reported waiting, and reported no wait
// itself. None if there are several such, or if the logs may hide what it printed.
std::vector<Cast::Actor*> SilentAmong(std::span<Cast::Actor> actors);

}  // namespace inferdiag::core
