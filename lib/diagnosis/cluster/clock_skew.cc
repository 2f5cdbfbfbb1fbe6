#include "diagnosis/cluster/clock_skew.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "log/printed_time.h"

namespace inferdiag::core {
namespace {

constexpr double kHour = 3600;
constexpr double kZoneStep = kHour / 4;

struct Dial {
  const HostClock* clock;
  const RunContext* run_context;
  bool unset;
  double skew = 0;

  const std::string& host() const { return clock->host.empty() ? run_context->host : clock->host; }
};

// How far `clock` is ahead of `reference` at the last landmarks that they share, latest first. Nodes are launched
// apart and then wait for each other, so the early ones say more of the launch than of the clocks.
std::vector<double> LeadsOf(const Dial& dial, const Dial& reference) {
  constexpr size_t kMost = 8;
  // Ranks do not fail together, so nothing after a failure is a landmark.
  const auto before_failure = [](const Dial& it) {
    const std::vector<HostClock::SyncPoint>& all = it.clock->sync_points;
    const int64_t failure = it.run_context->run->TroublePosition();
    return std::span(all.begin(), std::ranges::find_if(all, [&](const auto& one) { return one.position >= failure; }));
  };
  const std::span<const HostClock::SyncPoint> ours = before_failure(dial);
  const std::span<const HostClock::SyncPoint> theirs = before_failure(reference);
  std::vector<double> leads;
  for (auto one = ours.rbegin(); one != ours.rend() && leads.size() < kMost; ++one) {
    const auto other = std::ranges::find(theirs, one->form, &HostClock::SyncPoint::form);
    if (other == theirs.end() || ((one->recurs || other->recurs) && one->text != other->text)) continue;
    if (const std::optional<double> lead = SecondsBetween(other->time, one->time)) leads.push_back(*lead);
  }
  return leads;
}

// As the files of a launch's ranks or nodes are.
bool AreNamedAlike(const Dial& one, const Dial& other) {
  return MaskNumbers(one.run_context->source->name) == MaskNumbers(other.run_context->source->name);
}

bool AreDistinct(const Dial& one, const Dial& other) {
  return one.host() != other.host() || one.clock->container != other.clock->container ||
         one.run_context->source_info->process_id.rank != other.run_context->source_info->process_id.rank;
}

std::optional<double> LeadBySyncPoints(const Dial& dial, const Dial& reference) {
  constexpr double kTogetherSeconds = 1.5;
  // Ranks load at their own pace, so a gap this small at one or two lines is no reason to doubt a clock.
  constexpr double kLooselyTogetherSeconds = 30;
  constexpr double kWorstDriftSeconds = 1800;
  constexpr ptrdiff_t kFirmVotes = 3;

  const std::vector<double> leads = LeadsOf(dial, reference);
  if (leads.empty()) return std::nullopt;
  const auto votes = [&](double lead) {
    return std::ranges::count_if(leads, [&](double other) { return std::abs(other - lead) < kTogetherSeconds; });
  };
  const double lead = *std::ranges::max_element(leads, {}, votes);
  const bool firm = votes(lead) >= kFirmVotes;
  // Two launches, one after the other, print the same lines too.
  const bool distinct = AreDistinct(dial, reference);
  const double drift = std::remainder(lead, kZoneStep);
  const bool right_but_for_zone = std::abs(drift) < (firm ? kTogetherSeconds : kLooselyTogetherSeconds);
  if (dial.unset || reference.unset || (firm && distinct)) return right_but_for_zone ? lead - drift : lead;
  if (std::abs(lead) > kZonesApartSeconds) return std::nullopt;
  if (right_but_for_zone) return lead - drift;
  return distinct || (AreNamedAlike(dial, reference) && std::abs(lead) < kWorstDriftSeconds) ? std::optional(lead)
                                                                                             : std::nullopt;
}

// The logs of one incident end at about the same time, so whole hours between their ends are a zone.
std::optional<double> LeadByEnds(const Dial& dial, const Dial& reference) {
  constexpr double kNearSeconds = 120;
  const double lead = SecondsBetween(reference.clock->latest, dial.clock->latest).value_or(0);
  if (std::abs(lead) > kZonesApartSeconds) return dial.unset || reference.unset ? std::nullopt : std::optional(0.0);
  const double rest = std::remainder(lead, kHour);
  const bool may_differ = AreDistinct(dial, reference) || AreNamedAlike(dial, reference) ||
                          MaskNumbers(dial.clock->latest) != MaskNumbers(reference.clock->latest);
  return may_differ && std::abs(rest) < kNearSeconds ? lead - rest : 0;
}

bool ShareAClock(const Dial& one, const Dial& other) {
  return one.unset == other.unset && one.host() == other.host() && one.clock->container == other.clock->container &&
         (!one.host().empty() || one.run_context->source_info->owner == other.run_context->source_info->owner);
}

// Against those that have been set, of which the first is the reference.
std::optional<double> SkewAgainst(std::span<const Dial> set, const Dial& dial) {
  constexpr size_t kMostTries = 8;
  const auto twin = std::ranges::find_if(set, [&](const Dial& other) { return ShareAClock(dial, other); });
  // On one host, loggers may still differ in their zone.
  if (twin != set.end()) return twin->skew + LeadByEnds(dial, *twin).value_or(0);
  for (const Dial& other : set.first(std::min(set.size(), kMostTries))) {
    if (const std::optional<double> lead = LeadBySyncPoints(dial, other)) return other.skew + *lead;
  }
  return LeadByEnds(dial, set.front());
}

}  // namespace

SharedClock::SharedClock(std::span<const RunContext* const> run_contexts) {
  std::vector<Dial> dials;
  for (const RunContext* run_context : run_contexts) {
    for (const HostClock& clock : run_context->run->process_table().clocks()) {
      if (SecondsBetween(clock.latest, clock.latest)) dials.push_back({&clock, run_context, LooksUnset(clock.latest)});
    }
  }
  std::ranges::stable_sort(dials, {}, [](const Dial& dial) {
    return std::tuple(dial.unset, dial.run_context->source_info->allowed_rules.has_value(),
                      -std::ssize(dial.clock->sync_points));
  });
  std::vector<Dial> set;
  for (Dial& dial : dials) {
    const std::optional<double> skew = set.empty() ? std::optional(0.0) : SkewAgainst(set, dial);
    if (!skew) continue;
    skews_[dial.clock] = dial.skew = *skew;
    set.push_back(dial);
  }
  if (!set.empty()) epoch_ = set.front().clock->latest.str();
}

std::optional<double> SharedClock::SkewOf(const RunContext& run_context, const ProcessId& process_id) const {
  const auto found = skews_.find(run_context.run->process_table().ClockOf(process_id));
  return found == skews_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> SharedClock::SecondsOf(const RunContext& run_context, const ProcessId& process_id,
                                             std::string_view time) const {
  const std::optional<double> skew = SkewOf(run_context, process_id);
  const std::optional<double> seconds = skew ? SecondsBetween(epoch_, time, Fractions::kAlways) : std::nullopt;
  return seconds ? std::optional(*seconds - *skew) : std::nullopt;
}

}  // namespace inferdiag::core
