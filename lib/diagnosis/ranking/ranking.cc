#include "diagnosis/ranking/ranking.h"

#include <algorithm>
#include <vector>

#include "log/printed_time.h"

namespace inferdiag::core {
namespace {

bool InOneChain(const Candidate& one, const Candidate& other) {
  return one.run_context == other.run_context && one.event().chain == other.event().chain;
}

// Whether a rule says that `effect` gives way to `cause`.
bool Displaces(const Candidate& cause, const Candidate& effect) {
  if (cause.priority >= Priority::kMention && effect.priority < Priority::kMention) return false;
  return cause.rule->Explains(*effect.rule) || (InOneChain(cause, effect) && cause.rule->Refines(*effect.rule));
}

// Python prints a chain's origin first, but code often turns a bare error into one that says what is wrong. Native
// code likewise says that it failed, and a few lines on why.
bool SaysMoreAbout(const Candidate& named, const Candidate& bare) {
  constexpr int64_t kNearby = 12;
  if (named.rule->role != Role::kCause || named.priority > bare.priority) return false;
  if (named.rule->broad && bare.rule->role == Role::kCause) return false;
  if (InOneChain(named, bare)) return true;
  const int64_t distance = named.event().headline().number - bare.event().lines.back().number;
  // The lines of one JSON record have one number.
  const bool follows = distance > 0 || (distance == 0 && named.event().position > bare.event().position);
  return named.run_context == bare.run_context && !bare.rule->last_resort && follows && distance <= kNearby &&
         named.event().process_id.Identity() == bare.event().process_id.Identity() &&
         (bare.event().frames.empty() || named.event().kind == Event::Kind::kBlock);
}

// How long before `other` it happened; zero if their clocks cannot tell.
double LeadOf(const Candidate& one, const Candidate& other) {
  const std::optional<double> lead = SecondsBetween(one.error_group->first_time, other.error_group->first_time);
  return lead && one.skew && other.skew ? *lead - (*other.skew - *one.skew) : 0;
}

// A traceback has only the time of a line near it, which may be long before.
bool SurelyPrecedes(const Candidate& one, const Candidate& other) {
  return !one.event().time.empty() && LeadOf(one, other) > 0;
}

// An error that a server can outlive is not why it failed in another way minutes later.
bool CameLongAfter(const Candidate& later, const Candidate& earlier) {
  constexpr double kLongSeconds = 120;
  const bool minor = earlier.rule->outcome == Outcome::kRequestFailed ||
                     (earlier.rule->survivable && later.rule->role == Role::kCause && !later.rule->survivable);
  return minor && later.rule->outcome != Outcome::kRequestFailed && !later.run_context->source->post &&
         later.priority == Priority::kError &&
         SecondsBetween(earlier.error_group->first_time, later.error_group->first_time) > kLongSeconds;
}

// `best` is earlier in the same text.
bool Beats(const Candidate& challenger, const Candidate& best) {
  // An error that nothing is known about is more likely a timeout's effect than its cause.
  if (best.priority == Priority::kLastResort && challenger.hit == nullptr) return false;
  if (challenger.priority != best.priority) return challenger.priority < best.priority;
  if (best.priority == Priority::kMention) return challenger.rule->role < best.rule->role;
  return OvertookByClock(challenger.event(), best.event()) || CameLongAfter(challenger, best);
}

// Whether `one` has a claim over `other`, of another source, that does not rest on a guess at the order.
bool Outranks(const Candidate& one, const Candidate& other) {
  // Whatever the clocks say, a peer is lost after it has failed.
  const auto took_down = [](const Candidate& cause, const Candidate& effect) {
    return effect.lost_peer && !cause.lost_peer && cause.priority <= std::max(Priority::kLastResort, effect.priority);
  };
  const auto led_to = [](const Candidate& cause, const Candidate& effect) {
    return cause.priority == Priority::kLastResort && effect.rule->role != Role::kCause &&
           SurelyPrecedes(cause, effect);
  };
  if (took_down(one, other) || took_down(other, one)) return !one.lost_peer;
  if (led_to(one, other) || led_to(other, one)) return led_to(one, other);
  if (one.priority != other.priority) return one.priority < other.priority;
  if (one.priority == Priority::kMention) return one.rule->role < other.rule->role;
  if (SurelyPrecedes(one, other) || SurelyPrecedes(other, one)) return SurelyPrecedes(one, other);
  return one.rule->role == Role::kCause && other.rule->role != Role::kCause;
}

// Each step uses up a suspect, so rules that explain each other cannot loop.
const Candidate* Deepest(const Candidate* root, std::vector<const Candidate*> failures) {
  for (;;) {
    std::erase(failures, root);
    const auto deeper =
        std::ranges::find_if(failures, [&](const Candidate* other) { return Displaces(*other, *root); });
    if (deeper == failures.end()) return root;
    root = *deeper;
  }
}

// There is at least one, and all are of one scene.
const Candidate* FirstAmong(std::span<const Candidate* const> failures) {
  const Candidate* root = failures.front();
  for (const Candidate* failure : failures.subspan(1)) {
    if (Beats(*failure, *root)) root = failure;
  }
  if (root->rule->role != Role::kCause || root->rule->broad || root->rule->last_resort) {
    const auto named =
        std::ranges::find_if(failures, [&](const Candidate* other) { return SaysMoreAbout(*other, *root); });
    if (named != failures.end()) root = *named;
  }
  return Deepest(root, {failures.begin(), failures.end()});
}

// An error that no rule names, in a process that had lost its peer, is no rival to what went wrong in that peer.
const Candidate* LossBefore(const Candidate* root, std::span<const Candidate* const> failures) {
  const auto loss = std::ranges::find_if(failures, [&](const Candidate* it) {
    return it->lost_peer && it->priority <= Priority::kSymptom && !it->event().IsTolerated() &&
           it->event().position < root->event().position && !InOneChain(*it, *root) &&
           it->event().process_id.Identity() == root->event().process_id.Identity();
  });
  return root->rule->role == Role::kCause || loss == failures.end() ? root : *loss;
}

}  // namespace

const Candidate* RootCause(std::span<const Candidate> candidates) {
  std::vector<const Candidate*> failures;
  for (const Candidate& candidate : candidates) {
    if (candidate.disposition == Disposition::kFailure) failures.push_back(&candidate);
  }
  const Candidate* root = nullptr;
  for (auto first = failures.begin(); first != failures.end();) {
    const auto last = std::find_if(first, failures.end(),
                                   [&](const Candidate* it) { return it->run_context != (*first)->run_context; });
    const Candidate* own = FirstAmong({first, last});
    if (last - first < std::ssize(failures)) own = LossBefore(own, {first, last});
    if (root == nullptr || Outranks(*own, *root) || (!Outranks(*root, *own) && LeadOf(*own, *root) > 0)) root = own;
    first = last;
  }
  if (root == nullptr) return nullptr;
  std::erase_if(failures, [&](const Candidate* it) {
    return it->run_context == root->run_context || (it->lost_peer && !root->lost_peer);
  });
  return Deepest(root, failures);
}

bool Follows(const Candidate& other, const Candidate& root) {
  return other.IsSymptom() || (other.lost_peer && other.run_context != root.run_context) ||
         other.priority == Priority::kLastResort || InOneChain(other, root) || root.rule->Explains(*other.rule);
}

}  // namespace inferdiag::core
