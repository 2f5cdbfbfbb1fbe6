#pragma once

#include <span>

#include "catalog/catalog.h"
#include "result/report.h"
#include "scan/source_scanner.h"

namespace inferdiag::core {

// Judges the sources and writes the report. There must be at least one source. The caller sets `bytes_scanned`.
Report ReportOn(std::span<const ScannedSource* const> sources, const Catalog& catalog, const ReportOptions& options);

}  // namespace inferdiag::core
