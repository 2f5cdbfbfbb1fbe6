#pragma once

#include "base/environment.h"
#include "launch/launch.h"
#include "preflight/checks/evaluator.h"

namespace inferdiag::core {

// This machine's variables, shared memory, network interfaces and packages, for a launch that runs straight on it.
// Nothing that the launch itself gave is replaced, and no socket is opened.
void GiveThisMachine(const Launch& launch, const Environment& host, const LaunchRules& rules, GivenFacts& givens);

// The file that the launch names, if it is there. Its being missing is a fact only if `must_be_here`.
void GiveRankTable(const Launch& launch, const Environment& host, bool must_be_here, const LaunchRules& rules,
                   GivenFacts& givens);

}  // namespace inferdiag::core
