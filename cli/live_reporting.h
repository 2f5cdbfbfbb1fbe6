#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "inferdiag/inferdiag.hpp"

// For a log that is still being written: when to take a snapshot of the diagnosis, and whether to print it.
namespace inferdiag::cli {

using Clock = std::chrono::steady_clock;

struct DueSnapshot {
  bool quiet = false;
  std::int64_t silent_seconds = 0;  // Non-zero if the silence has reached --stall-after.
};

class SnapshotTimer {
 public:
  explicit SnapshotTimer(std::optional<double> stall_seconds);

  void NoteOutput();
  // A snapshot is due when the output has paused for one second, when it has continued for four seconds, and once in
  // each silence that reaches --stall-after.
  std::optional<DueSnapshot> TakeDue();
  // The timeout for poll(). It is never more than a second.
  int MillisecondsToWait() const;

 private:
  std::optional<Clock::time_point> NextSnapshot() const;
  std::optional<Clock::time_point> NextStall() const;

  std::optional<Clock::duration> stall_;
  Clock::time_point last_output_ = Clock::now();
  std::optional<Clock::time_point> unchecked_since_;
  bool stall_reported_ = false;
};

// Makes sure that each failure is reported only once.
class FailureFilter {
 public:
  explicit FailureFilter(bool reports_stalls) : reports_stalls_(reports_stalls) {}

  // While the engine is running, only a failure that it cannot recover from is reported.
  bool IsUrgent(const Report& report) const;
  // True the first time for each root cause.
  bool Take(const Report& report);

  bool has_reported() const { return !reported_.empty(); }

 private:
  bool reports_stalls_;
  std::set<std::string> reported_;
};

}  // namespace inferdiag::cli
