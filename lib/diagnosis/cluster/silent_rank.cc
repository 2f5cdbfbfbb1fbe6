#include "diagnosis/cluster/silent_rank.h"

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
  const auto is_folded = [](const ErrorGroup& it) { return it.event.repeats > 1; };
  const RunContext& run_context = *WaitOf(waiter)->run_context;
  return run_context.source->post || run_context.run->process_table().is_full() ||
         std::ranges::any_of(run_context.run->error_groups(), is_folded);
}

// Whether it would have reported the same wait, as a launcher or a front end would not.
bool IsPeerOf(const Actor& actor, const Actor& waiter) {
  const ProcessId& ours = actor.member.process_id;
  const ProcessId& theirs = waiter.member.process_id;
  const RunContext& run_context = actor.member.run_context();
  const RunContext& other = waiter.member.run_context();
  if (run_context.source->post || !run_context.source->has_log) return false;
  if (ours.rank && theirs.rank) return true;
  if (MaskNumbers(ours.process) != MaskNumbers(theirs.process)) return false;
  if (!ours.process.empty()) return ours.device.has_value() == theirs.device.has_value();
  // Only their files tell them apart.
  const bool on_two_nodes = !run_context.host.empty() && !other.host.empty() && run_context.host != other.host;
  return run_context.source_info->owner != other.source_info->owner &&
         (MaskNumbers(run_context.source_info->owner) == MaskNumbers(other.source_info->owner) ||
          (on_two_nodes && run_context.source->has_milestones));
}

bool SpokeAfter(const Actor& actor, const Step& wait) {
  // A peer may see a connection close before the clocks, however well set, say that its owner died.
  constexpr double kSlackSeconds = 2;
  const Step& last = actor.steps.back();
  if (last.run_context == wait.run_context) return last.line_ref->position > wait.line_ref->position;
  return last.seconds && wait.seconds && wait.line_ref->timed && *last.seconds > *wait.seconds + kSlackSeconds;
}

// Whether a process is only another name of the waiter's, or the rest of its file.
bool BelongsTo(const Actor& actor, const Actor& waiter) {
  const ProcessId& ours = actor.member.process_id;
  if (actor.member.run_context().source_info->owner != waiter.member.run_context().source_info->owner) return false;
  return ours.rank ? ours.rank == waiter.member.process_id.rank && ours.host == waiter.member.process_id.host
                   : ours.process.empty();
}

bool AreOneRankOrNode(std::span<Actor* const> silent, std::span<const Actor* const> waiters) {
  const Member& first = silent.front()->member;
  const auto is_beside = [&](const Actor* actor) {
    return first.process_id.host.empty()
               ? actor->member.run_context().source_info->owner == first.run_context().source_info->owner
               : actor->member.process_id.host == first.process_id.host;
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
      ParseInteger(silent.front()->member.run_context().setup.Fact("tensor_parallel").value_or("")).value_or(0);
  const bool same_file = waiters.front()->member.run_context().source == silent.front()->member.run_context().source;
  return witnesses == 1 && group > 2 && same_file ? std::vector<Actor*>() : silent;
}

}  // namespace inferdiag::core
