#pragma once

#include <string>
#include <vector>

#include "result/preflight_results.h"

namespace inferdiag::core {

struct NodeVerdict {
  std::string node;
  Preflight result;
};

// Makes warnings of the errors of `result`, but for those that `certain` has too.
void Soften(Preflight& result, const std::vector<Finding>& certain);

// One result for several nodes, of which there must be some. A finding that not all share names its nodes, and the
// figures are those of the node that fares worst.
Preflight Combine(const std::vector<NodeVerdict>& verdicts);

}  // namespace inferdiag::core
