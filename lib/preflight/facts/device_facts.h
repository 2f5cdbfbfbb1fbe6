#pragma once

#include <string>
#include <vector>

#include "preflight/checks/evaluator.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// Looks up a device by its name, or else by the architecture that the vendor's tool printed.
std::vector<DeviceMatch> IdentifyDevice(const FoundDevice& device, std::optional<int64_t> memory_mib,
                                        const DeviceCatalog& hardware);

// Adds the facts of a device in the catalog: its vendor, architecture, memory and native data types.
void AddDeviceFacts(const DeviceMatch& match, const DeviceCatalog& hardware, GivenFacts& given);

// The complete facts for each device that a name may mean. "A100" gives scenarios with 40 GiB and with 80 GiB. A device
// that is not in the catalog gives one scenario, with few facts.
using Scenarios = std::vector<GivenFacts>;

// Adds the devices to `given`. Returns an entry for each kind of device that the launch uses, and at least one.
// `machine` is null if the request names the device, or if the machine is unknown.
std::vector<Scenarios> DeviceScenarios(const Request& request, const Inventory* machine, const LaunchRules& rules,
                                       GivenFacts given);

}  // namespace inferdiag::core
