#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diagnosis/sightings.h"
#include "report/report.h"

namespace inferdiag::core {

// The lines that were kept round a sighting's evidence, with that.
std::vector<ContextLine> ContextOf(const Sighting& sighting, const Evidence& evidence);

// For a line that is shown only for being near: it ends where it gives a value to a key, a token or a password.
std::string UpToSecret(std::string_view line);

}  // namespace inferdiag::core
