#include "diagnosis/ranking.h"

#include <algorithm>
#include <vector>

#include "log/clock.h"

namespace inferdiag::core {
namespace {

bool InOneChain(const Suspect& one, const Suspect& other) {
  return one.scene == other.scene && one.event().chain == other.event().chain;
}

// Whether a rule says that `effect` gives way to `cause`.
bool Displaces(const Suspect& cause, const Suspect& effect) {
  if (cause.standing >= Standing::kMention && effect.standing < Standing::kMention) return false;
  return cause.rule->Explains(*effect.rule) || (InOneChain(cause, effect) && cause.rule->Refines(*effect.rule));
}

// Python prints a chain's origin first, but code often turns a bare error into one that says what is wrong. Native
// code likewise says that it failed, and a few lines on why.
bool SaysMoreAbout(const Suspect& named, const Suspect& bare) {
  constexpr int64_t kNearby = 12;
  if (named.rule->role != Role::kCause || named.standing > bare.standing) return false;
  if (named.rule->broad && bare.rule->role == Role::kCause) return false;
  if (InOneChain(named, bare)) return true;
  const int64_t distance = named.event().headline().number - bare.event().lines.back().number;
  // The lines of one JSON record have one number.
  const bool follows = distance > 0 || (distance == 0 && named.event().position > bare.event().position);
  return named.scene == bare.scene && !bare.rule->last_resort && follows && distance <= kNearby &&
         named.event().origin.Identity() == bare.event().origin.Identity() &&
         (bare.event().frames.empty() || named.event().kind == Event::Kind::kBlock);
}

// How long before `other` it happened; zero if their clocks cannot tell.
double LeadOf(const Suspect& one, const Suspect& other) {
  const std::optional<double> lead = SecondsBetween(one.sighting->first_time, other.sighting->first_time);
  return lead && one.skew && other.skew ? *lead - (*other.skew - *one.skew) : 0;
}

// A traceback has only the time of a line near it, which may be long before.
bool SurelyPrecedes(const Suspect& one, const Suspect& other) {
  return !one.event().time.empty() && LeadOf(one, other) > 0;
}

// An error that a server can outlive is not why it failed in another way minutes later.
bool CameLongAfter(const Suspect& later, const Suspect& earlier) {
  constexpr double kLongSeconds = 120;
  const bool minor = earlier.rule->outcome == Outcome::kRequestFailed ||
                     (earlier.rule->survivable && later.rule->role == Role::kCause && !later.rule->survivable);
  return minor && later.rule->outcome != Outcome::kRequestFailed && !later.scene->source->post &&
         later.standing == Standing::kError &&
         SecondsBetween(earlier.sighting->first_time, later.sighting->first_time) > kLongSeconds;
}

// `best` is earlier in the same text.
bool Beats(const Suspect& challenger, const Suspect& best) {
  // An error that nothing is known about is more likely a timeout's effect than its cause.
  if (best.standing == Standing::kLastResort && challenger.hit == nullptr) return false;
  if (challenger.standing != best.standing) return challenger.standing < best.standing;
  if (best.standing == Standing::kMention) return challenger.rule->role < best.rule->role;
  return OvertookByClock(challenger.event(), best.event()) || CameLongAfter(challenger, best);
}

// Whether `one` has a claim over `other`, of another source, that does not rest on a guess at the order.
bool Outranks(const Suspect& one, const Suspect& other) {
  // Whatever the clocks say, a peer is lost after it has failed.
  const auto took_down = [](const Suspect& cause, const Suspect& effect) {
    return effect.lost_peer && !cause.lost_peer && cause.standing <= std::max(Standing::kLastResort, effect.standing);
  };
  const auto led_to = [](const Suspect& cause, const Suspect& effect) {
    return cause.standing == Standing::kLastResort && effect.rule->role != Role::kCause &&
           SurelyPrecedes(cause, effect);
  };
  if (took_down(one, other) || took_down(other, one)) return !one.lost_peer;
  if (led_to(one, other) || led_to(other, one)) return led_to(one, other);
  if (one.standing != other.standing) return one.standing < other.standing;
  if (one.standing == Standing::kMention) return one.rule->role < other.rule->role;
  if (SurelyPrecedes(one, other) || SurelyPrecedes(other, one)) return SurelyPrecedes(one, other);
  return one.rule->role == Role::kCause && other.rule->role != Role::kCause;
}

// Each step uses up a suspect, so rules that explain each other cannot loop.
const Suspect* Deepest(const Suspect* root, std::vector<const Suspect*> failures) {
  for (;;) {
    std::erase(failures, root);
    const auto deeper = std::ranges::find_if(failures, [&](const Suspect* other) { return Displaces(*other, *root); });
    if (deeper == failures.end()) return root;
    root = *deeper;
  }
}

// There is at least one, and all are of one scene.
const Suspect* FirstAmong(std::span<const Suspect* const> failures) {
  const Suspect* root = failures.front();
  for (const Suspect* failure : failures.subspan(1)) {
    if (Beats(*failure, *root)) root = failure;
  }
  if (root->rule->role != Role::kCause || root->rule->broad || root->rule->last_resort) {
    const auto named =
        std::ranges::find_if(failures, [&](const Suspect* other) { return SaysMoreAbout(*other, *root); });
    if (named != failures.end()) root = *named;
  }
  return Deepest(root, {failures.begin(), failures.end()});
}

// An error that no rule names, in a process that had lost its peer, is no rival to what went wrong in that peer.
const Suspect* LossBefore(const Suspect* root, std::span<const Suspect* const> failures) {
  const auto loss = std::ranges::find_if(failures, [&](const Suspect* it) {
    return it->lost_peer && it->standing <= Standing::kSymptom && !it->event().IsTolerated() &&
           it->event().position < root->event().position && !InOneChain(*it, *root) &&
           it->event().origin.Identity() == root->event().origin.Identity();
  });
  return root->rule->role == Role::kCause || loss == failures.end() ? root : *loss;
}

}  // namespace

const Suspect* RootCause(std::span<const Suspect> suspects) {
  std::vector<const Suspect*> failures;
  for (const Suspect& suspect : suspects) {
    if (suspect.fate == Fate::kFailure) failures.push_back(&suspect);
  }
  const Suspect* root = nullptr;
  for (auto first = failures.begin(); first != failures.end();) {
    const auto last =
        std::find_if(first, failures.end(), [&](const Suspect* it) { return it->scene != (*first)->scene; });
    const Suspect* own = FirstAmong({first, last});
    if (last - first < std::ssize(failures)) own = LossBefore(own, {first, last});
    if (root == nullptr || Outranks(*own, *root) || (!Outranks(*root, *own) && LeadOf(*own, *root) > 0)) root = own;
    first = last;
  }
  if (root == nullptr) return nullptr;
  std::erase_if(failures,
                [&](const Suspect* it) { return it->scene == root->scene || (it->lost_peer && !root->lost_peer); });
  return Deepest(root, failures);
}

bool Follows(const Suspect& other, const Suspect& root) {
  return other.IsSymptom() || (other.lost_peer && other.scene != root.scene) ||
         other.standing == Standing::kLastResort || InOneChain(other, root) || root.rule->Explains(*other.rule);
}

}  // namespace inferdiag::core
