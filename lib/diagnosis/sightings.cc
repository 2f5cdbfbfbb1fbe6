#include "diagnosis/sightings.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/hash.h"
#include "base/limits.h"
#include "diagnosis/recent_lines.h"
#include "log/clock.h"

namespace inferdiag::core {
namespace {

constexpr size_t kKeyBytes = 300;
// Output is delayed by buffers and collectors, but not by this much: a larger gap is another zone or another day.
constexpr double kLongestDelaySeconds = 600;
// Between hosts, more than this is as likely the error of a clock.
constexpr double kLongestDelayBetweenHostsSeconds = 20;

uint64_t KeyOf(const Event& event, const std::vector<Hit>& hits) {
  const std::string& headline = event.headline().text;
  uint64_t key = StableHash(Generalize(Head(headline, kKeyBytes)));
  // "AssertionError" alone does not say which.
  if (event.lines.size() > 1 && headline.find(' ') == std::string::npos) key = StableHash(event.lines[1].text, key);
  for (const Hit& hit : hits) key = StableHash(hit.rule->id, key);
  return key + (event.mention ? 1 : 0) + (event.IsTolerated() ? 2 : 0) + (event.introduces ? 4 : 0);
}

uint64_t OccurrenceOf(const Event& event) {
  return StableHash(event.headline().text, StableHash(event.time, StableHash(event.origin.Identity())));
}

bool ShowsItBetter(const Event& repeat, const Event& held) {
  if (repeat.frames.empty() != held.frames.empty()) return held.frames.empty();
  return repeat.position < held.position || OvertookByClock(repeat, held);
}

}  // namespace

bool Sighting::IsTrouble() const {
  if (event.mention || event.IsTolerated()) return false;
  const auto is_noise = [](const Hit& hit) {
    return hit.rule->role == Role::kNoise && hit.OnHeadline() && hit.rule->condition.when.empty();
  };
  return std::ranges::none_of(hits, is_noise) && (event.IsError() || !hits.empty());
}

bool OvertookByClock(const Event& later, const Event& earlier) {
  if (IsPlainlyInOrder(earlier.time, later.time)) return false;
  if (later.origin.Identity() == earlier.origin.Identity() || Generalize(later.time) != Generalize(earlier.time)) {
    return false;
  }
  const double lead = SecondsBetween(later.time, earlier.time).value_or(0);
  return lead > 0 &&
         lead < (later.origin.host == earlier.origin.host ? kLongestDelaySeconds : kLongestDelayBetweenHostsSeconds);
}

Sighting& Sightings::Add(const Event& event, std::vector<Hit> hits, std::string_view time, int64_t last_success) {
  const uint64_t key = KeyOf(event, hits);
  auto held = std::ranges::find(all_, key, &Sighting::key);
  if (held == all_.end()) {
    Keep(limits::kSightingsPerRun - 1, last_success);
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

void Sightings::AddContext(const EventLine& line) {
  for (Sighting& sighting : all_) {
    const bool is_next = !sighting.context.empty() && sighting.context.back().number < line.number;
    if (is_next && RecentLines::IsNear(line.number, sighting.event.headline().number)) sighting.context.push_back(line);
  }
}

void Sightings::AddCounts(const Sightings& other) {
  for (Sighting& sighting : all_) {
    const auto same = std::ranges::find(other.all_, sighting.key, &Sighting::key);
    if (same != other.all_.end()) sighting.count += same->count;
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
