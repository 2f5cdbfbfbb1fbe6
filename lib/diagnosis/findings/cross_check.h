#pragma once

#include "diagnosis/ranking/candidate.h"
#include "preflight/launch_rules.h"
#include "result/report.h"

namespace inferdiag::core {

// Runs preflight's constraints on what the log shows of the failed launch. They confirm or sharpen the report's root
// cause, or become notes. Also gives the launch with the best fix applied, if the log shows it whole.
void CrossCheck(const Candidate& root, const LaunchRules& rules, Report& report);

}  // namespace inferdiag::core
