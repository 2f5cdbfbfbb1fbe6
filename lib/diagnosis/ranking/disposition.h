#pragma once

#include <span>

#include "diagnosis/ranking/candidate.h"

namespace inferdiag::core {

// Tells the failures among one run's suspects from what was harmless, survived, or part of a requested shutdown.
void DecideDispositions(std::span<Candidate> candidates);

// What became of an engine that did not fail.
Outcome OutcomeWithoutFailure(const Run& run, std::span<const Candidate> candidates);
// What became of one that did.
Outcome OutcomeOfFailure(const Candidate& root, std::span<const Candidate> candidates);
// Whether the engine cannot work again without a restart, as far as the text shows.
bool IsFatal(const Candidate& root, Outcome outcome);

}  // namespace inferdiag::core
