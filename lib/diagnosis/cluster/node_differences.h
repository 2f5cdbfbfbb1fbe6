#pragma once

#include <span>
#include <vector>

#include "diagnosis/run_context.h"
#include "result/report.h"

namespace inferdiag::core {

// The facts on which the nodes' logs disagree, such as two versions of vLLM. If the host of a source is unknown, the
// source's owner counts as a node.
std::vector<Difference> DifferencesIn(std::span<const RunContext* const> run_contexts, const Catalog& catalog,
                                      Language language);

}  // namespace inferdiag::core
