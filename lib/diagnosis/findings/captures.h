#pragma once

#include <absl/functional/function_ref.h>

#include <string>

#include "diagnosis/ranking/candidate.h"

namespace inferdiag::core {

// The values that a rule's texts can use: the captures of its pattern, conditions and details, {error} and {raised_in}.
Captures CapturesOf(const Candidate& candidate);

// The whole error message, of which {error} is the start.
std::string ErrorTextOf(const Candidate& candidate);
// A headline such as "AssertionError" says nothing without the line after it.
bool HeadlineNeedsNextLine(const Event& event);
// For each of the rule's `details` patterns, calls `take` with the first line that matches.
void ForEachDetail(const Candidate& candidate, absl::FunctionRef<void(const EventLine&, const Match&)> take);

}  // namespace inferdiag::core
