#pragma once

#include <string>
#include <vector>

#include "diagnosis/triage_tally.h"

namespace inferdiag::core {

// Each path that is no folder, and the regular files below those that are; in order of name, and once each. Hidden
// entries and links to folders are left out, and a folder that cannot be listed goes to `tally`.
std::vector<std::string> FilesToTriage(const std::vector<std::string>& paths, Tally& tally);

}  // namespace inferdiag::core
