#pragma once

#include <string>

#include "base/environment.h"

namespace inferdiag::core {

struct HubModel {
  std::string id;
  std::string revision;  // Empty for the main branch.
  std::string cache;     // A folder to look in first.
};

bool LooksLikeHubId(const std::string& model);

// The model's folder in the local Hugging Face or ModelScope cache. Empty if neither cache has its config.json.
std::string FindInHubCaches(const HubModel& model, const Environment& environment);

}  // namespace inferdiag::core
