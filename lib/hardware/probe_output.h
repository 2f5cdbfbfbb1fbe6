#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hardware/device.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// The devices in a vendor's tool's output, which is plain text; none if no probe knows it.
Inventory ReadProbeOutput(std::string_view output, const std::vector<Probe>& probes);

// The same from a file that was saved on some machine. Throws if it is no such output.
Inventory ReadSavedProbe(const std::string& path, const std::vector<Probe>& probes);

}  // namespace inferdiag::core
