#pragma once

#include <span>
#include <vector>

#include "catalog/catalog.h"
#include "diagnosis/ranking/candidate.h"
#include "result/report.h"

namespace inferdiag::core {

// What the nodes' own logs show them to disagree on. Where no host is known, each owner of files is a node.
std::vector<Difference> DifferencesIn(std::span<const RunContext* const> run_contexts, const Catalog& catalog,
                                      Language language);

}  // namespace inferdiag::core
