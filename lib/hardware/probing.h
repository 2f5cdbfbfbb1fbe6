#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.h"
#include "hardware/device_catalog.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// Asks each vendor's tool that is installed for this machine's devices, which it does not initialise.
Inventory ProbeThisMachine(const DeviceCatalog& catalog, std::chrono::milliseconds time_limit);

// What a vendor's variables leave a process of the devices.
struct Visible {
  std::string variable;  // The last that applied; empty if none is set.
  size_t listed = 0;
  std::vector<FoundDevice> devices;
  bool by_unknown_ids = false;  // Slices, or UUIDs that the tool did not print: only their number is known.
};

Visible VisibleOf(std::vector<FoundDevice> devices, const Vendor& vendor, const Environment& environment);

// Leaves out, and counts, the devices that this process could not use.
void HideInvisible(Inventory& inventory, const DeviceCatalog& catalog);

}  // namespace inferdiag::core
