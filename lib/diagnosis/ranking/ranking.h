#pragma once

#include <span>

#include "diagnosis/ranking/candidate.h"

namespace inferdiag::core {

// The failure that the others go back to; null if there is no failure. The suspects of each source are
// next to each other.
const Candidate* RootCause(std::span<const Candidate> candidates);

// Whether `other` is known to follow from `root`, and is not a failure of its own.
bool Follows(const Candidate& other, const Candidate& root);

}  // namespace inferdiag::core
