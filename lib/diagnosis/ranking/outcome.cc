#include "diagnosis/ranking/outcome.h"

#include <algorithm>

namespace inferdiag::core {

Outcome OutcomeWithoutFailure(const Run& run, std::span<const Candidate> candidates) {
  const Timeline& timeline = run.timeline();
  if (timeline.LastSuccess() == 0 && !timeline.Reached(Milestone::Kind::kBusy)) {
    if (timeline.Reached(Milestone::Kind::kStart)) return Outcome::kNeverReady;
    return timeline.EndsShutDown() ? Outcome::kStopped : Outcome::kUnknown;
  }
  if (timeline.EndsShutDown()) return Outcome::kStopped;
  return std::ranges::count(candidates, Disposition::kSurvived, &Candidate::disposition) > 0 ? Outcome::kRecovered
                                                                                             : Outcome::kRunning;
}

bool IsFatal(const Candidate& root, Outcome outcome) {
  if (outcome == Outcome::kDied || outcome == Outcome::kNeverReady) return true;
  if (root.rule->survivable || outcome == Outcome::kRequestFailed || outcome == Outcome::kRecovered) return false;
  return outcome != Outcome::kUnknown || (root.rule->role == Role::kCause && root.priority <= Priority::kLastResort);
}

Outcome OutcomeOfFailure(const Candidate& root, std::span<const Candidate> candidates) {
  const auto any_failure = [&](auto holds) {
    return std::ranges::any_of(
        candidates, [&](const Candidate& candidate) { return ProvesFailure(candidate) && holds(candidate); });
  };
  const auto is_hang = [](const Candidate& candidate) { return candidate.rule->outcome == Outcome::kHung; };
  if (is_hang(root)) return Outcome::kHung;
  // Nothing catches an exception during start-up.
  const bool starting = root.phase != Phase::kUnknown && root.phase < Phase::kServing;
  const bool uncaught = starting && root.priority == Priority::kError && root.event().kind == Event::Kind::kException &&
                        root.rule->outcome == Outcome::kUnknown && !EngineWentOnAfter(root);
  if (uncaught || any_failure(ShowsDeath)) return Outcome::kDied;
  if (any_failure(is_hang)) return Outcome::kHung;
  if (root.rule->outcome != Outcome::kUnknown) return root.rule->outcome;
  return EngineWentOnAfter(root) ? Outcome::kRecovered : Outcome::kUnknown;
}

}  // namespace inferdiag::core
