#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hardware/device.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// Reads the devices from the output of a tool such as nvidia-smi or npu-smi. Returns no devices if no probe fits.
//
// The probes are entries in the rule files, and consist of patterns. CSV and JSON are first rewritten as lines, so that
// patterns can read them too:
//
//   index, name, memory.total [MiB]        row
//   0, NVIDIA L40S, 46068 MiB         ->   index: 0
//                                          name: NVIDIA L40S
//                                          memory.total [MiB]: 46068 MiB
//
// A probe's `recognize` pattern selects the probe. Each match of its `device` pattern starts a device. Its `details`
// patterns then search the text up to the next device, and capture values such as `name` and `memory_mib`.
Inventory ReadProbeOutput(std::string_view output, const std::vector<Probe>& probes);

// Reads such output, or the JSON of `inferdiag devices`, from a file. Throws if the file is neither.
Inventory ReadSavedProbe(const std::string& path, const std::vector<Probe>& probes);

}  // namespace inferdiag::core
