#pragma once

#include <span>
#include <vector>

#include "diagnosis/ranking/candidate.h"

// Chooses the root cause among the failures:
//
//   rank0.log:7  10:00:41 RuntimeError: Connection closed by peer [10.0.0.2]:4000
//   rank1.log:7  10:00:42 torch.OutOfMemoryError: CUDA out of memory.
//   rank1.log:9  10:00:43 RuntimeError: Engine core initialization failed.
//
// First each run chooses its own best failure, by priority and then by order. In rank1.log, line 7 is an error and line
// 9 is only a symptom. Then the runs' winners are compared. Rank 0 only lost a peer, so rank 1 wins although its line
// has the later time. Last, `explains` edges lead from the winner to any deeper cause. Repeats never count.
namespace inferdiag::core {

// One step of the ranking.
struct Comparison {
  const Candidate* winner;
  const Candidate* loser;
  Message reason;  // From reasons.json.
};
using Trace = std::vector<Comparison>;

// Null if there is no failure. The candidates of one run must be next to each other, in the order of the text.
// If `trace` is given, each comparison is added to it. Every failure but the root cause loses at least once.
const Candidate* RootCause(std::span<const Candidate> candidates, Trace* trace = nullptr);

// Whether `other` is known to be an effect of `root`, and not a separate failure.
bool Follows(const Candidate& other, const Candidate& root);

}  // namespace inferdiag::core
