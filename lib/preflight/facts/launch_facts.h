#pragma once

#include <string>

#include "launch/launch.h"
#include "preflight/checks/evaluator.h"

namespace inferdiag::core {

// The launch's flags, variables and container.
void GiveLaunch(const Launch& launch, const LaunchRules& rules, GivenFacts& givens);
// Under each of its names.
void GiveFlag(const Option& flag, const std::string& file, const LaunchRules& rules, GivenFacts& givens);

// The engine and versions that the request names. These outrank an image's and this machine's.
void GiveSoftware(const Request& request, const LaunchRules& rules, GivenFacts& givens);
// Sets engine_version from the version of the engine's package, or else to the newest that is known.
void SettleEngineVersion(const LaunchRules& rules, GivenFacts& givens);

}  // namespace inferdiag::core
