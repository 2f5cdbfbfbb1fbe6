#include "diagnosis/sightings.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "base/hash.h"
#include "base/limits.h"
#include "diagnosis/recent_lines.h"
#include "log/clock.h"

namespace inferdiag::core {
namespace {

constexpr size_t kUsualSightings = 16;
// Output is delayed by buffers and collectors, but not by this much: a larger gap is another zone or another day.
constexpr double kLongestDelaySeconds = 600;
// Between hosts, more than this is as likely the error of a clock.
constexpr double kLongestDelayBetweenHostsSeconds = 20;

uint64_t OccurrenceOf(const Event& event) {
  return StableHash(event.headline().text, StableHash(event.time, event.origin.HashOfIdentity()));
}

bool ArePrintedAlike(std::string_view one, std::string_view other) {
  return !one.empty() && !other.empty() && Generalize(one) == Generalize(other);
}

bool ShowsItBetter(const Event& repeat, const Event& held) {
  if (repeat.frames.empty() != held.frames.empty()) return held.frames.empty();
  return repeat.position < held.position || OvertookByClock(repeat, held);
}

}  // namespace

uint64_t Sighting::KeyOf(const Event& event, const std::vector<Hit>& hits, Formed headline) {
  uint64_t key = GistOf(headline);
  // "AssertionError" alone does not say which.
  if (event.lines.size() > 1 && headline.text.find(' ') == std::string_view::npos)
    key = StableHash(event.lines[1].text, key);
  for (const Hit& hit : hits) key = StableHash(hit.rule->id, key);
  return key + (event.mention ? 1 : 0) + (event.IsTolerated() ? 2 : 0) + (event.introduces ? 4 : 0) +
         (event.MayBeCaught() ? 8 : 0);
}

bool Sighting::IsTrouble() const {
  if (event.mention || event.IsTolerated() || event.MayBeCaught()) return false;
  const auto is_noise = [](const Hit& hit) {
    return hit.rule->role == Role::kNoise && hit.OnHeadline() && hit.rule->condition.when.empty();
  };
  const auto is_further_cause = [](const Hit& hit) {
    return hit.rule->role == Role::kCause && !hit.on_frame && hit.index > 0;
  };
  if (std::ranges::any_of(hits, is_noise)) return std::ranges::any_of(hits, is_further_cause);
  return event.IsError() || !hits.empty();
}

bool OvertookByClock(const Event& later, const Event& earlier) {
  if (IsPlainlyInOrder(earlier.time, later.time)) return false;
  if (later.origin.HashOfIdentity() == earlier.origin.HashOfIdentity() || !ArePrintedAlike(later.time, earlier.time)) {
    return false;
  }
  const double lead = SecondsBetween(later.time, earlier.time).value_or(0);
  return lead > 0 &&
         lead < (later.origin.host == earlier.origin.host ? kLongestDelaySeconds : kLongestDelayBetweenHostsSeconds);
}

Sighting& Sightings::Add(uint64_t key, const Event& event, std::vector<Hit> hits, std::string_view time,
                         int64_t last_success) {
  auto held = std::ranges::find(all_, key, &Sighting::key);
  if (held == all_.end()) {
    Keep(limits::kSightingsPerRun - 1, last_success);
    all_.reserve(kUsualSightings);
    held = all_.insert(all_.end(), {.key = key});
  }
  Sighting& sighting = *held;
  const bool afresh = sighting.streak == 0 || (sighting.last_position < last_success && last_success < event.position);
  if (afresh || ShowsItBetter(event, sighting.event)) {
    sighting.event = event;
    sighting.hits = std::move(hits);
    sighting.first_time = time;
  }
  sighting.first_position = afresh ? event.position : std::min(sighting.first_position, event.position);
  sighting.last_position = std::max(sighting.last_position, event.position);
  sighting.last_time = time;
  sighting.streak = afresh ? 1 : sighting.streak + 1;

  const uint64_t occurrence = OccurrenceOf(event);
  if (std::ranges::count(sighting.occurrences, occurrence) > 0 && event.repeats == 1) return sighting;
  if (sighting.occurrences.size() < limits::kRepeatsToldApart) sighting.occurrences.push_back(occurrence);
  sighting.count += event.repeats;
  return sighting;
}

void Sightings::AddContext(int64_t number, std::string_view text) {
  for (Sighting& sighting : all_) {
    const int64_t last = sighting.packed_context.last_number();
    if (last == 0 || last >= number || number - last > RecentLines::kLinesBefore + RecentLines::kLinesAfter) continue;
    if (RecentLines::IsNear(number, sighting.event.headline().number)) sighting.packed_context.Add(number, text);
  }
}

void Sightings::AddCounts(const Sightings& other) {
  for (Sighting& sighting : all_) {
    const auto same = std::ranges::find(other.all_, sighting.key, &Sighting::key);
    if (same != other.all_.end()) sighting.count += same->count;
  }
}

void Sightings::Finish() {
  for (Sighting& sighting : all_) {
    sighting.context = std::exchange(sighting.packed_context, {}).Unpacked();
    for (Hit& hit : sighting.hits) hit.LocateIn(sighting.event);
  }
}

void Sightings::Keep(size_t most, int64_t last_success) {
  // Among equals the middle goes: a failed start-up's cause is near the beginning, and an old server's near the end.
  const auto worth = [&](const Sighting& sighting) {
    const ptrdiff_t from_middle = std::abs(&sighting - all_.data() - std::ssize(all_) / 2);
    return std::tuple(!sighting.IsBare() && !sighting.event.IsTolerated(), sighting.last_position > last_success,
                      from_middle);
  };
  while (all_.size() > most) {
    all_.erase(std::ranges::min_element(all_, {}, worth));
    dropped_any_ = true;
  }
}

}  // namespace inferdiag::core
