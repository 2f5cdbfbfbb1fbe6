#pragma once

#include <span>

#include "render/document.h"
#include "render/wording.h"

namespace inferdiag::core::sharing {

// A lane for each process. The axis is logarithmic on both sides of the first failure, since a failure spreads in
// seconds through a log that may last for days.
Timeline TimelineOf(std::span<const Process> processes, const Wording& say);

}  // namespace inferdiag::core::sharing
