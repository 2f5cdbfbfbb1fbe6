#pragma once

#include <span>
#include <vector>

#include "diagnosis/findings/findings.h"
#include "scan/source_scanner.h"

// What a report says of its input, as opposed to the engine.
namespace inferdiag::core {

// A warning for each reason why a part of the input was not read, or one that it holds no log. If there is any and no
// failure was found, the report is inconclusive.
std::vector<Finding> GapsIn(std::span<const ScannedSource* const> sources, bool found_failure,
                            const FindingWriter& writer);

// Changes the numbers of the lines that were scanned to those of the files that they were taken out of.
void RenumberLines(std::span<const ScannedSource* const> sources, Report& report);

}  // namespace inferdiag::core
