#pragma once

#include <span>
#include <vector>

#include "diagnosis/findings/findings.h"

// The parts of a report that are about the input itself.
namespace inferdiag::core {

// One warning for each reason why a part of the input was not read, or a warning that the input holds no log. A report
// with such a warning and no failure is inconclusive.
std::vector<Finding> GapsIn(std::span<const ScannedSource* const> sources, bool found_failure,
                            const FindingWriter& writer);

// A log may be extracted from another format, such as a JSON export. This changes the report's line numbers from those
// of the extracted text to those of the original file.
void RenumberLines(std::span<const ScannedSource* const> sources, Report& report);

}  // namespace inferdiag::core
