#pragma once

#include <span>

#include "diagnosis/suspect.h"

namespace inferdiag::core {

// The failure that the others go back to; null if there is no failure. The suspects of each source are
// next to each other.
const Suspect* RootCause(std::span<const Suspect> suspects);

// Whether `other` is known to follow from `root`, and is not a failure of its own.
bool Follows(const Suspect& other, const Suspect& root);

}  // namespace inferdiag::core
