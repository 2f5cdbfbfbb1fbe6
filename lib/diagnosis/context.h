#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diagnosis/sightings.h"
#include "report/report.h"

namespace inferdiag::core {

// The lines that were kept round a sighting's evidence, with that.
std::vector<ContextLine> ContextOf(const Sighting& sighting, const Evidence& evidence);

}  // namespace inferdiag::core
