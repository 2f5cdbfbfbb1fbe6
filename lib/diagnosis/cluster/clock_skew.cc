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

// The clock of one host or container, as one run shows it.
struct RunClock {
  const HostClock* clock;
  const RunContext* run_context;
  bool unset;  // The clock was never set, and counts from 1970.
  double skew = 0;

  const std::string& host() const { return clock->host.empty() ? run_context->host : clock->host; }

  // Ranks do not fail at the same moment, so a line after a failure is not a sync point.
  std::span<const HostClock::SyncPoint> SyncPoints() const {
    const std::vector<HostClock::SyncPoint>& all = clock->sync_points;
    const int64_t failure = run_context->run->TroublePosition();
    return {all.begin(), std::ranges::find_if(all, [&](const auto& point) { return point.position >= failure; })};
  }

  // Equal for the runs that read the same physical clock. If the host is unknown, the owner stands for the host.
  using Key = std::tuple<bool, std::string_view, std::string_view, std::string_view>;
  Key key() const {
    const std::string_view owner = run_context->source_info.owner;
    return {unset, host(), clock->container, host().empty() ? owner : ""};
  }
};

// A clock with a known skew, against which other clocks are measured.
struct ReferenceClock : RunClock {
  explicit ReferenceClock(const RunClock& known) : RunClock(known) {
    for (const HostClock::SyncPoint& point : SyncPoints()) sync_points.emplace(point.wording, &point);
  }

  std::map<uint64_t, const HostClock::SyncPoint*> sync_points;
};

// How far `clock` is ahead of `reference` at the last sync points that both have, latest first. Nodes are launched at
// different times and then wait for each other, so the early sync points measure the launch and not the clocks.
std::vector<double> LeadsOf(const RunClock& clock, const ReferenceClock& reference) {
  constexpr size_t kMostLeads = 8;
  const std::span<const HostClock::SyncPoint> points = clock.SyncPoints();
  std::vector<double> leads;
  for (auto ours = points.rbegin(); ours != points.rend() && leads.size() < kMostLeads; ++ours) {
    const auto found = reference.sync_points.find(ours->wording);
    if (found == reference.sync_points.end()) continue;
    const HostClock::SyncPoint& theirs = *found->second;
    // "step 3 done" and "step 9 done" are not the same moment.
    if ((ours->recurs || theirs.recurs) && ours->text != theirs.text) continue;
    if (const std::optional<double> lead = SecondsBetween(theirs.time, ours->time)) leads.push_back(*lead);
  }
  return leads;
}

// Such as rank0.log and rank1.log.
bool AreNamedAlike(const RunClock& one, const RunClock& other) {
  return MaskNumbers(one.run_context->source->name) == MaskNumbers(other.run_context->source->name);
}

// Whether the two are known to belong to different hosts, containers or ranks.
bool AreDistinct(const RunClock& one, const RunClock& other) {
  return one.host() != other.host() || one.clock->container != other.clock->container ||
         one.run_context->source_info.process_id.rank != other.run_context->source_info.process_id.rank;
}

std::optional<double> LeadBySyncPoints(const RunClock& clock, const ReferenceClock& reference) {
  constexpr double kTogetherSeconds = 1.5;
  // Ranks load at their own pace, so a gap this small at one or two lines is no reason to doubt a clock.
  constexpr double kLooselyTogetherSeconds = 30;
  constexpr double kWorstDriftSeconds = 1800;
  constexpr ptrdiff_t kFirmVotes = 3;

  const std::vector<double> leads = LeadsOf(clock, reference);
  if (leads.empty()) return std::nullopt;
  const auto votes = [&](double lead) {
    return std::ranges::count_if(leads, [&](double other) { return std::abs(other - lead) < kTogetherSeconds; });
  };
  const double lead = *std::ranges::max_element(leads, {}, votes);
  const bool firm = votes(lead) >= kFirmVotes;
  // Two launches of one rank, one after the other, also print the same lines. Their gap is not a skew.
  const bool distinct = AreDistinct(clock, reference);
  const double drift = std::remainder(lead, kZoneStep);
  const bool only_zone_differs = std::abs(drift) < (firm ? kTogetherSeconds : kLooselyTogetherSeconds);
  if (clock.unset || reference.unset || (firm && distinct)) return only_zone_differs ? lead - drift : lead;
  if (std::abs(lead) > kZonesApartSeconds) return std::nullopt;
  if (only_zone_differs) return lead - drift;
  return distinct || (AreNamedAlike(clock, reference) && std::abs(lead) < kWorstDriftSeconds) ? std::optional(lead)
                                                                                              : std::nullopt;
}

// The logs of one incident end at about the same time, so a gap of whole hours between their ends is a time zone.
std::optional<double> LeadByEnds(const RunClock& clock, const RunClock& reference) {
  constexpr double kNearSeconds = 120;
  const double lead = SecondsBetween(reference.clock->latest, clock.clock->latest).value_or(0);
  if (std::abs(lead) > kZonesApartSeconds) return clock.unset || reference.unset ? std::nullopt : std::optional(0.0);
  const double rest = std::remainder(lead, kHour);
  const bool may_differ = AreDistinct(clock, reference) || AreNamedAlike(clock, reference) ||
                          MaskNumbers(clock.clock->latest) != MaskNumbers(reference.clock->latest);
  return may_differ && std::abs(rest) < kNearSeconds ? lead - rest : 0;
}

// There is at least one reference.
std::optional<double> SkewAgainst(std::span<const ReferenceClock> references, const RunClock& clock) {
  for (const ReferenceClock& reference : references) {
    if (const std::optional<double> lead = LeadBySyncPoints(clock, reference)) return reference.skew + *lead;
  }
  return LeadByEnds(clock, references.front());
}

}  // namespace

ClockSkews::ClockSkews(std::span<const RunContext* const> run_contexts) {
  constexpr size_t kMostReferences = 8;
  std::vector<RunClock> clocks;
  for (const RunContext* run_context : run_contexts) {
    for (const HostClock& clock : run_context->run->process_table().clocks()) {
      const bool is_readable = SecondsBetween(clock.latest, clock.latest).has_value();
      if (is_readable) clocks.push_back({&clock, run_context, LooksUnset(clock.latest)});
    }
  }
  if (clocks.empty()) return;
  // The best reference comes first. Its skew is zero by definition.
  std::ranges::stable_sort(clocks, {}, [](const RunClock& it) {
    return std::tuple(it.unset, it.run_context->source_info.IsAuxiliaryLog(), -std::ssize(it.clock->sync_points));
  });
  epoch_ = clocks.front().clock->latest.str();

  std::vector<ReferenceClock> references;
  std::map<RunClock::Key, const RunClock*> known;
  for (RunClock& clock : clocks) {
    std::optional<double> skew = 0.0;
    if (const auto same = known.find(clock.key()); same != known.end()) {
      // Two loggers on one host may still print different time zones.
      skew = same->second->skew + LeadByEnds(clock, *same->second).value_or(0);
    } else if (!references.empty()) {
      skew = SkewAgainst(references, clock);
    }
    if (!skew) continue;
    skews_[clock.clock] = clock.skew = *skew;
    known.emplace(clock.key(), &clock);
    if (references.size() < kMostReferences) references.emplace_back(clock);
  }
}

std::optional<double> ClockSkews::SkewOf(const RunContext& run_context, const ProcessId& process_id) const {
  const auto found = skews_.find(run_context.run->process_table().ClockOf(process_id));
  return found == skews_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> ClockSkews::SecondsOf(const RunContext& run_context, const ProcessId& process_id,
                                            std::string_view time) const {
  const std::optional<double> skew = SkewOf(run_context, process_id);
  const std::optional<double> seconds = skew ? SecondsBetween(epoch_, time, Fractions::kAlways) : std::nullopt;
  return seconds ? std::optional(*seconds - *skew) : std::nullopt;
}

}  // namespace inferdiag::core
