#pragma once

#include <string>
#include <vector>

#include "result/preflight_results.h"

namespace inferdiag::core {

struct NodeResult {
  std::string node;
  Preflight result;
};

// Turns the errors of `result` into warnings, except those that are also errors in `certain_findings`.
void DowngradeErrors(Preflight& result, const std::vector<Finding>& certain_findings);

// Merges the results of one or more nodes. A finding that only some nodes have names those nodes:
//
//   a: the driver is too old
//   b: the driver is too old    ->   on a, b: the driver is too old
//   c: no findings
//
// The verdict and the memory figures come from the worst node.
Preflight CombineNodeResults(const std::vector<NodeResult>& results);

}  // namespace inferdiag::core
