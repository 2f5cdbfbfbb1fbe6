#pragma once

#include "render/translator.h"
#include "render/view/view.h"
#include "result/preflight_results.h"

namespace inferdiag::core::render {

// A bar for each device of a cluster. If no cluster was checked, a bar for each rank.
MemoryBars MemoryBarsOf(const Preflight& preflight, const Translator& translate);

}  // namespace inferdiag::core::render
