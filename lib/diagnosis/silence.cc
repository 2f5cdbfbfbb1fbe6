#include "diagnosis/silence.h"

#include <algorithm>

namespace inferdiag::core {
namespace {

using Actor = Cast::Actor;
using Step = Cast::Step;

// Null if it reported none.
const Step* WaitOf(const Actor& actor) {
  const auto wait = std::ranges::find_if(
      actor.steps, [](const Step& step) { return step.failure != nullptr && step.failure->lost_peer; });
  return wait == actor.steps.end() ? nullptr : &*wait;
}

// A post holds excerpts, and Ray prints one line for all the ranks that repeat it.
bool MayHideRanks(const Actor& waiter) {
  const auto is_folded = [](const Sighting& it) { return it.event.repeats > 1; };
  const Scene& scene = *WaitOf(waiter)->scene;
  return scene.source->post || scene.run->roster().is_full() || std::ranges::any_of(scene.run->sightings(), is_folded);
}

// Whether it would have reported the same wait, as a launcher or a front end would not.
bool IsPeerOf(const Actor& actor, const Actor& waiter) {
  const Origin& ours = actor.member.origin;
  const Origin& theirs = waiter.member.origin;
  const Scene& scene = actor.member.scene();
  const Scene& other = waiter.member.scene();
  if (scene.source->post || !scene.source->has_log) return false;
  if (ours.rank && theirs.rank) return true;
  if (Generalize(ours.process) != Generalize(theirs.process)) return false;
  if (!ours.process.empty()) return ours.device.has_value() == theirs.device.has_value();
  // Only their files tell them apart.
  const bool on_two_nodes = !scene.host.empty() && !other.host.empty() && scene.host != other.host;
  return scene.provenance->owner != other.provenance->owner &&
         (Generalize(scene.provenance->owner) == Generalize(other.provenance->owner) ||
          (on_two_nodes && scene.source->has_milestones));
}

bool SpokeAfter(const Actor& actor, const Step& wait) {
  // A peer may see a connection close before the clocks, however well set, say that its owner died.
  constexpr double kSlackSeconds = 2;
  const Step& last = actor.steps.back();
  if (last.scene == wait.scene) return last.mark->position > wait.mark->position;
  return last.seconds && wait.seconds && wait.mark->timed && *last.seconds > *wait.seconds + kSlackSeconds;
}

// Whether a process is only another name of the waiter's, or the rest of its file.
bool BelongsTo(const Actor& actor, const Actor& waiter) {
  const Origin& ours = actor.member.origin;
  if (actor.member.scene().provenance->owner != waiter.member.scene().provenance->owner) return false;
  return ours.rank ? ours.rank == waiter.member.origin.rank && ours.host == waiter.member.origin.host
                   : ours.process.empty();
}

bool AreOneRankOrNode(std::span<Actor* const> silent, std::span<const Actor* const> waiters) {
  const Member& first = silent.front()->member;
  const auto is_beside = [&](const Actor* actor) {
    return first.origin.host.empty() ? actor->member.scene().provenance->owner == first.scene().provenance->owner
                                     : actor->member.origin.host == first.origin.host;
  };
  return silent.size() == 1 || (std::ranges::all_of(silent, is_beside) && std::ranges::none_of(waiters, is_beside));
}

}  // namespace

std::vector<Actor*> SilentAmong(std::span<Actor> actors) {
  std::vector<const Actor*> waiters;
  for (const Actor& actor : actors) {
    if (WaitOf(actor) != nullptr) waiters.push_back(&actor);
  }
  if (std::ranges::any_of(waiters, [](const Actor* waiter) { return MayHideRanks(*waiter); })) return {};

  std::vector<Actor*> silent;
  ptrdiff_t witnesses = 0;
  for (Actor& actor : actors) {
    const auto waiters_that = [&](auto holds) {
      return std::ranges::count_if(waiters, [&](const Actor* waiter) { return holds(actor, *waiter); });
    };
    const auto outlasted = [](const Actor& it, const Actor& waiter) { return SpokeAfter(it, *WaitOf(waiter)); };
    const ptrdiff_t peers = WaitOf(actor) == nullptr ? waiters_that(IsPeerOf) : 0;
    if (peers == 0 || waiters_that(BelongsTo) > 0 || waiters_that(outlasted) > 0) continue;
    silent.push_back(&actor);
    witnesses = std::max(witnesses, peers);
  }
  if (silent.empty() || !AreOneRankOrNode(silent, waiters)) return {};
  // The first rank to give up takes the others down, so in a larger group one witness proves nothing.
  const int64_t group =
      ParseInteger(silent.front()->member.scene().setup.Fact("tensor_parallel").value_or("")).value_or(0);
  const bool same_file = waiters.front()->member.scene().source == silent.front()->member.scene().source;
  return witnesses == 1 && group > 2 && same_file ? std::vector<Actor*>() : silent;
}

}  // namespace inferdiag::core
