#pragma once

#include <span>

#include "diagnosis/ranking/candidate.h"

// What became of the engine.
namespace inferdiag::core {

Outcome OutcomeWithoutFailure(const Run& run, std::span<const Candidate> candidates);
Outcome OutcomeOfFailure(const Candidate& root, std::span<const Candidate> candidates);
// Whether the log shows that the engine cannot work again without a restart.
bool IsFatal(const Candidate& root, Outcome outcome);

}  // namespace inferdiag::core
