#pragma once

#include <optional>
#include <vector>

#include "diagnosis/cluster/merged_processes.h"
#include "diagnosis/incident.h"
#include "result/report.h"

namespace inferdiag::core {

// An important line of a process: its first line, the line that says it is ready, a failure, or its last line.
struct TimelineEntry {
  Process::Moment::Kind kind;
  const RunContext* run_context;
  const LineRef* line_ref;
  std::optional<double> seconds;  // Corrected for clock skew.
  const Candidate* failure = nullptr;
};

struct ProcessTimeline {
  MergedProcess process;
  std::vector<TimelineEntry> entries;  // In order, from the first line to the last.
  Process::Part part = Process::Part::kUnaffected;
};

// What happened to each process of an incident. The Incident must outlive this object.
class ProcessTimelines {
 public:
  explicit ProcessTimelines(const Incident& incident);

  // All that is known about the process that printed the candidate. This searches every process.
  ProcessId ProcessIdOf(const Candidate& candidate) const;
  // If the rule `waits` explains the root cause, looks for a silent rank or node (see silent_rank.h) and marks its
  // processes as kFellSilent. Returns what those processes have in common.
  std::optional<Process> FindSilent(const Rule& waits);

  // For the report. The process that is most to blame comes first.
  std::vector<Process> Processes() const;

 private:
  Process ProcessOf(const ProcessTimeline& timeline) const;

  const Incident& incident_;
  std::vector<ProcessTimeline> timelines_;
  double start_ = 0;  // The earliest `seconds` of any entry.
};

}  // namespace inferdiag::core
