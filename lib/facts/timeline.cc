#include "facts/timeline.h"

#include <algorithm>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

using Kind = Milestone::Kind;

Phase PhaseAfter(Kind kind) {
  switch (kind) {
    case Kind::kStart:
      return Phase::kImport;
    case Kind::kLoad:
      return Phase::kLoad;
    case Kind::kWarmup:
      return Phase::kWarmup;
    case Kind::kShutdown:
      return Phase::kShutdown;
    default:
      return Phase::kServing;
  }
}

// Warm-up calls the code that serves, and start-up calls the code that loads. So the latest phase before serving wins.
Phase PhaseOfFrames(const std::vector<Frame>& frames, const std::vector<Milestone>& milestones) {
  Phase starting = Phase::kUnknown;
  Phase serving = Phase::kUnknown;
  for (const Milestone& milestone : milestones) {
    const auto in_frames = [&](const Pattern& pattern) {
      return std::ranges::any_of(frames, [&](const Frame& frame) { return pattern.OccursIn(frame.text); });
    };
    if (std::ranges::none_of(milestone.frames, in_frames)) continue;
    const Phase phase = PhaseAfter(milestone.kind);
    Phase& latest = phase < Phase::kServing ? starting : serving;
    latest = std::max(latest, phase);
  }
  return starting == Phase::kUnknown ? serving : starting;
}

}  // namespace

void Timeline::TrackShutdown(Kind kind, int64_t position, const std::string& container) {
  // Requests still complete while a server drains, but loading or becoming ready means that it started again.
  if (kind == Kind::kReady || kind == Kind::kLoad) shutdowns_.erase(container);
  if (kind == Kind::kShutdown && shutdowns_.size() < limits::kProcesses) shutdowns_.emplace(container, position);
}

bool Timeline::IsStillStarting() const {
  return LastSuccess() == 0 && !Reached(Kind::kBusy) &&
         (Reached(Kind::kStart) || Reached(Kind::kLoad) || Reached(Kind::kWarmup));
}

std::optional<int64_t> Timeline::ShutdownOf(const std::string& container) const {
  const auto found = shutdowns_.find(container);
  return found == shutdowns_.end() ? std::nullopt : std::optional(found->second);
}

Phase Timeline::PhaseOf(const Event& event, const std::vector<Milestone>& milestones) const {
  Phase passed = Phase::kUnknown;
  for (size_t index = 0; index < spans_.size(); ++index) {
    const auto kind = static_cast<Kind>(index);
    const int64_t first =
        kind == Kind::kShutdown ? ShutdownOf(event.process_id.container).value_or(0) : SpanOf(kind).first;
    if (first != 0 && first <= event.position) passed = std::max(passed, PhaseAfter(kind));
  }
  const Phase running = PhaseOfFrames(event.frames, milestones);
  // Start-up code that runs after a server's shutdown belongs to another launch, whose first lines are missing.
  const bool started_again = LastSuccess() != 0 && running != Phase::kUnknown && running < Phase::kServing;
  if (passed == Phase::kShutdown) return started_again ? running : passed;
  return running <= Phase::kImport ? std::max(passed, running) : running;
}

}  // namespace inferdiag::core
