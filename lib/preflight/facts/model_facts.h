#pragma once

#include <string>

#include "base/environment.h"
#include "launch/launch.h"
#include "preflight/checks/evaluator.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

void GiveModelConfig(const ModelConfig& config, const LaunchRules& rules, GivenFacts& givens);
// A config file, or a folder with its weight files. Throws if it cannot be read.
void GiveModelAt(const std::string& path, const LaunchRules& rules, GivenFacts& givens);
// Looks for the model that the launch names. One that is missing or unreadable becomes a fact.
void GiveModelOf(const Launch& launch, const Environment& host, const LaunchRules& rules, GivenFacts& givens);

// For a config file, a folder, or the id of a model in a hub's cache. Throws if there is none.
ModelSummary DescribeModel(const Request& request, const LaunchRules& rules);

}  // namespace inferdiag::core
