#pragma once

#include <span>
#include <vector>

#include "catalog/catalog.h"
#include "diagnosis/suspect.h"
#include "report/report.h"

namespace inferdiag::core {

// What the nodes' own logs show them to disagree on. Where no host is known, each owner of files is a node.
std::vector<Difference> DifferencesIn(std::span<const Scene* const> scenes, const Catalog& catalog, Language language);

}  // namespace inferdiag::core
