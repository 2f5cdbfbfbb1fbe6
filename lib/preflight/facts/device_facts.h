#pragma once

#include <string>
#include <vector>

#include "preflight/checks/evaluator.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

void GiveReading(const Reading& reading, const DeviceCatalog& hardware, GivenFacts& givens);

// A kind of device that a launch will use, as the facts of each thing that it may be. One that is not in the catalogue
// has one entry, with what little is known.
using Alternatives = std::vector<GivenFacts>;

// `machine` is null if the request names the device, or nothing is known of it. Never empty.
std::vector<Alternatives> WithDevices(const Request& request, const Inventory* machine, const LaunchRules& rules,
                                      GivenFacts givens);

// This machine's devices that a process could use, or all those of a saved output.
Inventory ListDevices(const Request& request, const LaunchRules& rules);

}  // namespace inferdiag::core
