#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "result/report.h"
#include "scan/error_groups.h"

namespace inferdiag::core {

// The lines that were kept round a sighting's evidence, with that.
std::vector<ContextLine> ContextOf(const ErrorGroup& error_group, const Evidence& evidence);

}  // namespace inferdiag::core
