#pragma once

#include <span>
#include <vector>

#include "diagnosis/run_context.h"

// One process often appears under several names, and in several files:
//
//   serve.log:               (Worker_TP1 pid=71) INFO 03-02 10:00:00 [worker.py:1] Loading weights
//   serve.log:               [rank1]:[E302 10:00:09.100000 ProcessGroupNCCL.cpp:1] Aborting
//   plog/plog-71_2025...log: [ERROR] RUNTIME(71,python3):2025-03-02-10:00:08.100.200 Failed to allocate memory.
//
// The scan records these lines as three activities. The rank links the first two, and the pid links the first and the
// third. So they merge into one process: Worker_TP1, pid 71, rank 1.
namespace inferdiag::core {

// Facts with this prefix describe the process that wrote a file, and not the launch.
inline constexpr std::string_view kWriterFact = "writer_";

struct ActivityInRun {
  const RunContext* run_context;
  const ProcessActivity* activity;
};

struct MergedProcess {
  ProcessId process_id;
  std::vector<ActivityInRun> activities;  // Never empty. The first says most about the process.

  const RunContext& run_context() const { return *activities.front().run_context; }
  const SourceInfo& source_info() const { return run_context().source_info; }
};

std::vector<MergedProcess> MergeProcesses(std::span<const RunContext* const> run_contexts);

}  // namespace inferdiag::core
