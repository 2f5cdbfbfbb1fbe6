#pragma once

#include <vector>

#include "diagnosis/ranking/candidate.h"

// Several rules may match one error:
//
//   RuntimeError: Worker failed with error 'CUDA out of memory. Tried to allocate 2.00 GiB.'
//                 \____ a wrapper's match ___/ \___ a cause's match ...
//
// The choice has three steps. Drop each rule whose conditions do not hold. Drop each rule that another rule refines.
// Then take the best rule that is left, which here is the cause.
namespace inferdiag::core {

// Why a rule whose pattern matched an error was not chosen for that error.
struct RuleLoss {
  const Hit* hit;
  Message reason;                // From reasons.json.
  const Rule* winner = nullptr;  // Set if the rule lost to another rule.
  const Test* test = nullptr;    // Set for kWhenFailed and kUnlessHeld.
};

// The candidates of a run, in the order of the text, each with its priority and disposition. Most error groups
// give one candidate.
std::vector<Candidate> CandidatesIn(const RunContext& run_context, const Catalog& catalog);

// Repeats the choice that CandidatesIn() makes for one error group, and lists the rules that got no candidate.
std::vector<RuleLoss> RuleLossesOf(const RunContext& run_context, const ErrorGroup& error_group,
                                   const Catalog& catalog);

}  // namespace inferdiag::core
