#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "diagnosis/run_context.h"

namespace inferdiag::core {

// No two time zones are this far apart.
inline constexpr double kZonesApartSeconds = 27 * 3600;

// Works out how far each clock of an incident is ahead of the others: its skew. Ranks wait for each other while they
// start, so they print some lines at the same moment. Such a line is a sync point:
//
//   rank0.log                          rank1.log
//   10:00:10 Weights are in place      10:03:17 Weights are in place
//   10:00:20 Profiling is done         10:03:27 Profiling is done
//   10:00:30 Waiting for work          10:03:37 Waiting for work
//   10:00:45 KeyError: 'x'             10:03:47 ValueError: bad shape
//
// Three sync points agree that rank 1's clock is 187 s ahead. So rank 1 failed at 10:00:40, five seconds before rank 0.
class ClockSkews {
 public:
  ClockSkews() = default;
  explicit ClockSkews(std::span<const RunContext* const> run_contexts);

  // The skew of the process's clock, in seconds. Nothing if the run printed no time, or if the skew is unknown.
  std::optional<double> SkewOf(const RunContext& run_context, const ProcessId& process_id) const;
  // A time that the process printed, corrected for skew. The seconds count from one moment for the whole incident.
  std::optional<double> SecondsOf(const RunContext& run_context, const ProcessId& process_id,
                                  std::string_view time) const;

 private:
  std::map<const HostClock*, double> skews_;
  std::string epoch_;
};

}  // namespace inferdiag::core
