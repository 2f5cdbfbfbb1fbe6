#include "diagnosis/fate.h"

#include <algorithm>

namespace inferdiag::core {
namespace {

using Kind = Milestone::Kind;

// These prove a failure by themselves; the rest only count beside one.
bool IsFirm(const Suspect& suspect) {
  return suspect.fate == Fate::kFailure && suspect.standing != Standing::kWarning &&
         suspect.standing < Standing::kMention;
}

bool ShowsDeath(const Suspect& suspect) {
  return suspect.rule->outcome == Outcome::kDied || suspect.event().kind == Event::Kind::kCrash;
}

bool WasOutlived(const Suspect& suspect) {
  const Timeline& timeline = suspect.scene->run->timeline();
  const int64_t last = suspect.sighting->last_position;
  if (suspect.event().mention) return false;
  if (suspect.rule->outcome == Outcome::kHung && suspect.rule->survivable && timeline.ReachedAfter(Kind::kWarmup, last))
    return true;
  if (timeline.LastSuccess() <= last) return false;
  // Unlike a request, a step of training needs every process of the job.
  if (timeline.ReachedAfter(Kind::kStep, last) && !ShowsDeath(suspect) && !suspect.event().LooksUncaught()) return true;
  if (suspect.rule->survivable || !IsFirm(suspect) || suspect.standing == Standing::kLoggedError) return true;
  // Only a rule took this line for an error, and an engine that went on to start has the better word.
  return !suspect.event().IsError() && timeline.ReachedAfter(Kind::kReady, last);
}

// A traceback beside "X failed, falling back to Y" was that failure only if the engine is seen to go on.
void MarkCaught(std::span<Suspect> suspects, const Timeline& timeline) {
  for (Suspect& suspect : suspects) {
    if (suspect.fate != Fate::kFailure || !suspect.event().MayBeCaught()) continue;
    const int64_t last = suspect.sighting->last_position;
    const auto fails_later = [&](const Suspect& other) {
      return IsFirm(other) && other.standing == Standing::kError && other.sighting->first_position > last &&
             other.event().chain != suspect.event().chain;
    };
    if (timeline.AdvancedAfter(last) || std::ranges::any_of(suspects, fails_later)) suspect.fate = Fate::kIrrelevant;
  }
}

// A wrapper may log a child's whole output as "info". Unlike "warning", that level is nobody's word that it was
// handled.
bool IsFailureLoggedAsInfo(const Suspect& suspect) {
  const Event& event = suspect.event();
  const bool is_error = suspect.rule->role == Role::kCause || event.kind == Event::Kind::kCrash ||
                        (event.kind == Event::Kind::kException && !event.frames.empty());
  return suspect.fate == Fate::kFailure && event.level == Level::kInfo && !event.mention && is_error &&
         !suspect.scene->run->timeline().AdvancedAfter(suspect.sighting->last_position);
}

void MarkSurvived(std::span<Suspect> suspects) {
  // A request that was under way may still be logged as done after the engine has died.
  const auto death_came_first = [&](const Suspect& suspect) {
    return std::ranges::any_of(suspects, [&](const Suspect& other) {
      const int64_t position = other.sighting->first_position;
      return IsFirm(other) && ShowsDeath(other) && !WasOutlived(other) &&
             position < other.scene->run->timeline().LastSuccess() &&
             (position >= suspect.sighting->last_position || position + 1 == suspect.sighting->first_position);
    });
  };
  for (Suspect& suspect : suspects) {
    if (suspect.fate != Fate::kFailure || !WasOutlived(suspect)) continue;
    if (!IsFirm(suspect)) {
      suspect.fate = Fate::kIrrelevant;
    } else if (!death_came_first(suspect)) {
      suspect.fate = Fate::kSurvived;
    }
  }
}

void MarkAfterShutdown(std::span<Suspect> suspects) {
  // An engine also shuts down because it failed, and may print why only afterwards.
  const auto forced_it = [](const Suspect& suspect) {
    return IsFirm(suspect) && suspect.phase != Phase::kShutdown && suspect.standing != Standing::kLoggedError &&
           (suspect.rule->outcome == Outcome::kUnknown || suspect.rule->outcome == Outcome::kDied) &&
           suspect.sighting->first_position <
               suspect.scene->run->timeline().ShutdownOf(suspect.event().origin.container);
  };
  if (std::ranges::any_of(suspects, forced_it)) return;
  // After Ctrl-C, a console or a notebook goes on with the next attempt, which may fail before it prints a start-up
  // line.
  const auto is_next_attempt = [](const Suspect& suspect) {
    const Category category = suspect.rule->category;
    const bool stops_a_launch =
        category == Category::kConfiguration || category == Category::kModel || category == Category::kHardwareCompat;
    const Timeline& timeline = suspect.scene->run->timeline();
    const bool was_under_way =
        timeline.LastSuccess() != 0 || timeline.Reached(Kind::kBusy) || timeline.IsStillStarting();
    return suspect.rule->role == Role::kCause && (stops_a_launch || !was_under_way);
  };
  for (Suspect& suspect : suspects) {
    if (suspect.fate != Fate::kFailure || suspect.phase != Phase::kShutdown ||
        suspect.rule->outcome == Outcome::kNeverReady || is_next_attempt(suspect))
      continue;
    suspect.fate = IsFirm(suspect) ? Fate::kAfterShutdown : Fate::kIrrelevant;
  }
}

// Libraries log at error level what a server never notices. If such lines are all there is against one that came up,
// only its last words are worth an alarm.
void MarkUnheeded(std::span<Suspect> suspects, const Run& run) {
  constexpr int64_t kLastWords = 5;
  const auto alarms = [&](const Suspect& suspect) {
    const int64_t end = suspect.sighting->last_position + std::ssize(suspect.event().lines);
    return IsFirm(suspect) && (suspect.standing != Standing::kLoggedError || suspect.event().level == Level::kFatal ||
                               end + kLastWords >= run.end_position());
  };
  if (run.timeline().LastSuccess() == 0 || std::ranges::any_of(suspects, alarms)) return;
  for (Suspect& suspect : suspects) {
    if (IsFirm(suspect)) suspect.fate = Fate::kUnheeded;
  }
}

}  // namespace

void DecideFates(std::span<Suspect> suspects) {
  if (suspects.empty()) return;
  const Scene& scene = *suspects.front().scene;
  for (Suspect& suspect : suspects) {
    if (suspect.rule->role != Role::kNoise) continue;
    suspect.fate = suspect.event().mention ? Fate::kIrrelevant : Fate::kHarmless;
  }
  MarkCaught(suspects, scene.run->timeline());
  MarkSurvived(suspects);
  MarkAfterShutdown(suspects);
  MarkUnheeded(suspects, *scene.run);
  if (std::ranges::any_of(suspects, IsFirm)) return;

  // Whoever writes a post has a problem, so there the best that is left is the answer.
  const bool complaint = !scene.beside_log && (scene.source->post || !scene.source->has_log);
  for (Suspect& suspect : suspects) {
    if (complaint && suspect.fate < Fate::kHarmless) {
      suspect.fate = Fate::kFailure;
    } else if (suspect.fate == Fate::kFailure && !complaint && !IsFailureLoggedAsInfo(suspect)) {
      suspect.fate = Fate::kIrrelevant;
    }
  }
}

Outcome OutcomeWithoutFailure(const Run& run, std::span<const Suspect> suspects) {
  const Timeline& timeline = run.timeline();
  if (timeline.LastSuccess() == 0 && !timeline.Reached(Kind::kBusy)) {
    if (timeline.Reached(Kind::kStart)) return Outcome::kNeverReady;
    return timeline.EndsShutDown() ? Outcome::kStopped : Outcome::kUnknown;
  }
  if (timeline.EndsShutDown()) return Outcome::kStopped;
  return std::ranges::count(suspects, Fate::kSurvived, &Suspect::fate) > 0 ? Outcome::kRecovered : Outcome::kRunning;
}

bool IsFatal(const Suspect& root, Outcome outcome) {
  if (outcome == Outcome::kDied || outcome == Outcome::kNeverReady) return true;
  if (root.rule->survivable || outcome == Outcome::kRequestFailed || outcome == Outcome::kRecovered) return false;
  return outcome != Outcome::kUnknown || (root.rule->role == Role::kCause && root.standing <= Standing::kLastResort);
}

Outcome OutcomeOfFailure(const Suspect& root, std::span<const Suspect> suspects) {
  const auto any_failure = [&](auto holds) {
    return std::ranges::any_of(suspects, [&](const Suspect& suspect) { return IsFirm(suspect) && holds(suspect); });
  };
  const auto is_hang = [](const Suspect& suspect) { return suspect.rule->outcome == Outcome::kHung; };
  if (is_hang(root)) return Outcome::kHung;
  // Nothing catches an exception during start-up.
  const bool starting = root.phase != Phase::kUnknown && root.phase < Phase::kServing;
  const bool uncaught = starting && root.standing == Standing::kError && root.event().kind == Event::Kind::kException &&
                        root.rule->outcome == Outcome::kUnknown && !WasOutlived(root);
  if (uncaught || any_failure(ShowsDeath)) return Outcome::kDied;
  if (any_failure(is_hang)) return Outcome::kHung;
  if (root.rule->outcome != Outcome::kUnknown) return root.rule->outcome;
  return WasOutlived(root) ? Outcome::kRecovered : Outcome::kUnknown;
}

}  // namespace inferdiag::core
