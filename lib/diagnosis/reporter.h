#pragma once

#include <span>

#include "catalog/catalog.h"
#include "result/report.h"
#include "scan/source_scanner.h"

namespace inferdiag::core {

// The report on at least one source, but for its count of bytes.
Report ReportOn(std::span<const ScannedSource* const> sources, const Catalog& catalog, const ReportOptions& options);

}  // namespace inferdiag::core
