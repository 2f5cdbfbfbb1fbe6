// The saved output of a vendor's tool.

#include "support.h"

namespace inferdiag::fuzz {

void Try(std::string_view input) {
  const Report report = Devices({.devices_from = Scratch::Write("output", input)});
  for (const Device& device : report.devices()) Require(device.memory_mib >= 0, "no size is negative");
  RequireSound(report);
}

}  // namespace inferdiag::fuzz
