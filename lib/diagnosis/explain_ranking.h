#pragma once

#include <vector>

#include "diagnosis/cluster/process_timelines.h"

namespace inferdiag::core {

// Answers "why did my rule not win?" for `diagnose --explain-ranking`. For the log
//
//   RuntimeError: Engine core initialization failed.
//   KeyError: 'x'
//
// the second entry says: "Lost: `internal-error` on line 2 has a higher priority (`error`) than this error
// (`symptom`)."
//
// The texts are in ranking/reasons.json, from which the build makes the constants in `reasons::`.
//
// The reasons come from running the ranking's own functions again, with a trace. They hold no text from the log.
// The root cause comes first, then the best candidate of each other rule, and then the rest. A line for which every
// matching rule was rejected is listed too, with the priority "none". If the list is cut, its last reason says so.
std::vector<RankedCandidate> ExplainRanking(const Incident& incident, const ProcessTimelines& timelines,
                                            const Catalog& catalog, Language language);

}  // namespace inferdiag::core
