#include "diagnosis/ranking/disposition.h"

#include <algorithm>

namespace inferdiag::core {
namespace {

using Kind = Milestone::Kind;

// These prove a failure by themselves; the rest only count beside one.
bool IsFirm(const Candidate& candidate) {
  return candidate.disposition == Disposition::kFailure && candidate.priority != Priority::kWarning &&
         candidate.priority < Priority::kMention;
}

bool ShowsDeath(const Candidate& candidate) {
  return candidate.rule->outcome == Outcome::kDied || candidate.event().kind == Event::Kind::kCrash;
}

bool WasOutlived(const Candidate& candidate) {
  const Timeline& timeline = candidate.run_context->run->timeline();
  const int64_t last = candidate.error_group->last_position;
  if (candidate.event().mention) return false;
  if (candidate.rule->outcome == Outcome::kHung && candidate.rule->survivable &&
      timeline.ReachedAfter(Kind::kWarmup, last))
    return true;
  if (timeline.LastSuccess() <= last) return false;
  // Unlike a request, a step of training needs every process of the job.
  if (timeline.ReachedAfter(Kind::kStep, last) && !ShowsDeath(candidate) && !candidate.event().LooksUncaught())
    return true;
  if (candidate.rule->survivable || !IsFirm(candidate) || candidate.priority == Priority::kLoggedError) return true;
  // Only a rule took this line for an error, and an engine that went on to start has the better word.
  return !candidate.event().IsError() && timeline.ReachedAfter(Kind::kReady, last);
}

// A traceback beside "X failed, falling back to Y" was that failure only if the engine is seen to go on.
void MarkCaught(std::span<Candidate> candidates, const Timeline& timeline) {
  for (Candidate& candidate : candidates) {
    if (candidate.disposition != Disposition::kFailure || !candidate.event().MayBeCaught()) continue;
    const int64_t last = candidate.error_group->last_position;
    const auto fails_later = [&](const Candidate& other) {
      return IsFirm(other) && other.priority == Priority::kError && other.error_group->first_position > last &&
             other.event().chain != candidate.event().chain;
    };
    if (timeline.AdvancedAfter(last) || std::ranges::any_of(candidates, fails_later))
      candidate.disposition = Disposition::kIrrelevant;
  }
}

// A wrapper may log a child's whole output as "info". Unlike "warning", that level is nobody's word that it was
// handled.
bool IsFailureLoggedAsInfo(const Candidate& candidate) {
  const Event& event = candidate.event();
  const bool is_error = candidate.rule->role == Role::kCause || event.kind == Event::Kind::kCrash ||
                        (event.kind == Event::Kind::kException && !event.frames.empty());
  return candidate.disposition == Disposition::kFailure && event.level == Level::kInfo && !event.mention && is_error &&
         !candidate.run_context->run->timeline().AdvancedAfter(candidate.error_group->last_position);
}

void MarkSurvived(std::span<Candidate> candidates) {
  // A request that was under way may still be logged as done after the engine has died.
  const auto death_came_first = [&](const Candidate& candidate) {
    return std::ranges::any_of(candidates, [&](const Candidate& other) {
      const int64_t position = other.error_group->first_position;
      return IsFirm(other) && ShowsDeath(other) && !WasOutlived(other) &&
             position < other.run_context->run->timeline().LastSuccess() &&
             (position >= candidate.error_group->last_position ||
              position + 1 == candidate.error_group->first_position);
    });
  };
  for (Candidate& candidate : candidates) {
    if (candidate.disposition != Disposition::kFailure || !WasOutlived(candidate)) continue;
    if (!IsFirm(candidate)) {
      candidate.disposition = Disposition::kIrrelevant;
    } else if (!death_came_first(candidate)) {
      candidate.disposition = Disposition::kSurvived;
    }
  }
}

void MarkAfterShutdown(std::span<Candidate> candidates) {
  // An engine also shuts down because it failed, and may print why only afterwards.
  const auto forced_it = [](const Candidate& candidate) {
    return IsFirm(candidate) && candidate.phase != Phase::kShutdown && candidate.priority != Priority::kLoggedError &&
           (candidate.rule->outcome == Outcome::kUnknown || candidate.rule->outcome == Outcome::kDied) &&
           candidate.error_group->first_position <
               candidate.run_context->run->timeline().ShutdownOf(candidate.event().process_id.container);
  };
  if (std::ranges::any_of(candidates, forced_it)) return;
  // After Ctrl-C, a console or a notebook goes on with the next attempt, which may fail before it prints a start-up
  // line.
  const auto is_next_attempt = [](const Candidate& candidate) {
    const Category category = candidate.rule->category;
    const bool stops_a_launch =
        category == Category::kConfiguration || category == Category::kModel || category == Category::kHardwareCompat;
    const Timeline& timeline = candidate.run_context->run->timeline();
    const bool was_under_way =
        timeline.LastSuccess() != 0 || timeline.Reached(Kind::kBusy) || timeline.IsStillStarting();
    return candidate.rule->role == Role::kCause && (stops_a_launch || !was_under_way);
  };
  for (Candidate& candidate : candidates) {
    if (candidate.disposition != Disposition::kFailure || candidate.phase != Phase::kShutdown ||
        candidate.rule->outcome == Outcome::kNeverReady || is_next_attempt(candidate))
      continue;
    candidate.disposition = IsFirm(candidate) ? Disposition::kAfterShutdown : Disposition::kIrrelevant;
  }
}

// Libraries log at error level what a server never notices. If such lines are all there is against one that came up,
// only its last words are worth an alarm.
void MarkUnheeded(std::span<Candidate> candidates, const Run& run) {
  constexpr int64_t kLastWords = 5;
  const auto alarms = [&](const Candidate& candidate) {
    const int64_t end = candidate.error_group->last_position + std::ssize(candidate.event().lines);
    return IsFirm(candidate) && (candidate.priority != Priority::kLoggedError ||
                                 candidate.event().level == Level::kFatal || end + kLastWords >= run.end_position());
  };
  if (run.timeline().LastSuccess() == 0 || std::ranges::any_of(candidates, alarms)) return;
  for (Candidate& candidate : candidates) {
    if (IsFirm(candidate)) candidate.disposition = Disposition::kIgnoredByServer;
  }
}

}  // namespace

void DecideDispositions(std::span<Candidate> candidates) {
  if (candidates.empty()) return;
  const RunContext& run_context = *candidates.front().run_context;
  for (Candidate& candidate : candidates) {
    if (candidate.rule->role != Role::kNoise) continue;
    candidate.disposition = candidate.event().mention ? Disposition::kIrrelevant : Disposition::kHarmless;
  }
  MarkCaught(candidates, run_context.run->timeline());
  MarkSurvived(candidates);
  MarkAfterShutdown(candidates);
  MarkUnheeded(candidates, *run_context.run);
  if (std::ranges::any_of(candidates, IsFirm)) return;

  // Whoever writes a post has a problem, so there the best that is left is the answer.
  const bool complaint = !run_context.has_other_log && (run_context.source->post || !run_context.source->has_log);
  for (Candidate& candidate : candidates) {
    if (complaint && candidate.disposition < Disposition::kHarmless) {
      candidate.disposition = Disposition::kFailure;
    } else if (candidate.disposition == Disposition::kFailure && !complaint && !IsFailureLoggedAsInfo(candidate)) {
      candidate.disposition = Disposition::kIrrelevant;
    }
  }
}

Outcome OutcomeWithoutFailure(const Run& run, std::span<const Candidate> candidates) {
  const Timeline& timeline = run.timeline();
  if (timeline.LastSuccess() == 0 && !timeline.Reached(Kind::kBusy)) {
    if (timeline.Reached(Kind::kStart)) return Outcome::kNeverReady;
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
    return std::ranges::any_of(candidates,
                               [&](const Candidate& candidate) { return IsFirm(candidate) && holds(candidate); });
  };
  const auto is_hang = [](const Candidate& candidate) { return candidate.rule->outcome == Outcome::kHung; };
  if (is_hang(root)) return Outcome::kHung;
  // Nothing catches an exception during start-up.
  const bool starting = root.phase != Phase::kUnknown && root.phase < Phase::kServing;
  const bool uncaught = starting && root.priority == Priority::kError && root.event().kind == Event::Kind::kException &&
                        root.rule->outcome == Outcome::kUnknown && !WasOutlived(root);
  if (uncaught || any_failure(ShowsDeath)) return Outcome::kDied;
  if (any_failure(is_hang)) return Outcome::kHung;
  if (root.rule->outcome != Outcome::kUnknown) return root.rule->outcome;
  return WasOutlived(root) ? Outcome::kRecovered : Outcome::kUnknown;
}

}  // namespace inferdiag::core
