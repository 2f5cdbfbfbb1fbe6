#pragma once

#include <span>
#include <vector>

#include "diagnosis/cluster/process_timelines.h"

// A rank that is killed from outside, or that hangs, prints no error. Only its peers print one:
//
//   rank0.log: 10:00:30 Waiting for work
//   rank0.log: 10:10:30 Watchdog caught collective operation timeout
//   rank1.log: 10:00:30 Waiting for work
//   rank2.log: 10:00:30 Waiting for work
//   rank2.log: 10:10:30 Watchdog caught collective operation timeout
//
// Ranks 0 and 2 are waiters: they report that a peer does not answer. Rank 1 is their peer, is not a waiter, and
// printed nothing after their reports. So rank 1 is the silent rank.
namespace inferdiag::core {

// The processes of the silent rank or node. Empty if there are several, or if the logs may hide what a rank printed.
std::vector<ProcessTimeline*> FindSilentRank(std::span<ProcessTimeline> timelines);

// The nodes from which no log at all could be read, such as a dead Ray node.
std::vector<Process> MissingNodes(std::span<const ScannedSource* const> sources);

}  // namespace inferdiag::core
