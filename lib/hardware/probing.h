#pragma once

#include <chrono>

#include "base/environment.h"
#include "hardware/device_catalog.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// Lists this machine's devices by running each installed vendor tool, such as nvidia-smi. This process does not
// initialize any device.
Inventory ProbeThisMachine(const DeviceCatalog& catalog, std::chrono::milliseconds time_limit);

}  // namespace inferdiag::core
