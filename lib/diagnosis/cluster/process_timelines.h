#pragma once

#include <optional>
#include <vector>

#include "diagnosis/cluster/merged_processes.h"
#include "diagnosis/incident.h"
#include "result/report.h"

namespace inferdiag::core {

// The processes of an incident, and the part that each played. It points into the incident.
class Cast {
 public:
  // A line of a process, on the clock that they share.
  struct Step {
    Process::Moment::Kind kind;
    const RunContext* run_context;
    const LineRef* line_ref;
    std::optional<double> seconds;
    const Candidate* failure = nullptr;
  };

  struct Actor {
    Member member;
    std::vector<Step> steps;  // In order, from its first line to its last.
    Process::Part part = Process::Part::kUnaffected;
  };

  explicit Cast(const Incident& incident);

  // All that is known of the process that printed it.
  ProcessId ProcessIdOf(const Candidate& candidate) const;
  // Gives the part of the silent to the one rank or node that stopped printing while its peers reported waiting, if
  // there is just one. `waits` explains such reports. Gives what its processes have in common.
  std::optional<Process> FindSilent(const Rule& waits);

  // The most to blame first.
  std::vector<Process> Processes() const;

 private:
  Process ProcessOf(const Actor& actor) const;

  const Incident& incident_;
  std::vector<Actor> actors_;
  double start_ = 0;
};

}  // namespace inferdiag::core
