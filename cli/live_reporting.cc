#include "live_reporting.h"

#include <algorithm>

namespace inferdiag::cli {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kPause = 1s;
// Together with the time to diagnose, this keeps a report within five seconds of its error.
constexpr Clock::duration kLongestUnchecked = 4s;

}  // namespace

SnapshotTimer::SnapshotTimer(std::optional<double> stall_seconds) {
  if (stall_seconds)
    stall_ = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(*stall_seconds));
}

void SnapshotTimer::NoteOutput() {
  last_output_ = Clock::now();
  unchecked_since_ = unchecked_since_.value_or(last_output_);
  stall_reported_ = false;
}

std::optional<Clock::time_point> SnapshotTimer::NextSnapshot() const {
  return unchecked_since_ ? std::optional(std::min(last_output_ + kPause, *unchecked_since_ + kLongestUnchecked))
                          : std::nullopt;
}

std::optional<Clock::time_point> SnapshotTimer::NextStall() const {
  return stall_ && !stall_reported_ ? std::optional(last_output_ + *stall_) : std::nullopt;
}

std::optional<DueSnapshot> SnapshotTimer::TakeDue() {
  const Clock::time_point now = Clock::now();
  const bool stalled = NextStall().value_or(Clock::time_point::max()) <= now;
  if (!stalled && NextSnapshot().value_or(Clock::time_point::max()) > now) return std::nullopt;
  unchecked_since_.reset();
  stall_reported_ = stall_reported_ || stalled;
  const std::int64_t seconds = std::chrono::round<std::chrono::seconds>(now - last_output_).count();
  return DueSnapshot{stalled || now - last_output_ >= kPause, stalled ? std::max<std::int64_t>(seconds, 1) : 0};
}

int SnapshotTimer::MillisecondsToWait() const {
  const Clock::time_point now = Clock::now();
  const Clock::time_point next =
      std::min({now + kPause, NextSnapshot().value_or(now + kPause), NextStall().value_or(now + kPause)});
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(std::max(next, now) - now).count());
}

bool FailureFilter::IsUrgent(const Report& report) const {
  return report.fatal() || (reports_stalls_ && report.outcome() == "hung");
}

bool FailureFilter::Take(const Report& report) {
  const std::optional<Finding> cause = report.root_cause();
  return cause && reported_.emplace(cause->fingerprint()).second;
}

}  // namespace inferdiag::cli
