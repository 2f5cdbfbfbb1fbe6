#include "diagnosis/roster.h"

#include <algorithm>

#include "base/hash.h"
#include "base/limits.h"

namespace inferdiag::core {
namespace {

constexpr size_t kTroublesPerSpeaker = 16;
// Ranks pass their barriers while they start, so only the beginning of a log is searched for landmarks.
constexpr int64_t kLandmarkLines = 4000;
constexpr size_t kLandmarks = 128;

auto FindClock(auto& clocks, const Origin& origin) {
  return std::ranges::find_if(
      clocks, [&](const Clock& clock) { return clock.host == origin.host && clock.container == origin.container; });
}

}  // namespace

void Roster::AddLandmark(const Record& record, size_t speaker, Clock& clock) {
  const uint64_t form = OpeningOf(record.formed());
  if (const size_t* seen = clock.landmarks_by_form.Find(form)) {
    Clock::Landmark& landmark = clock.landmarks[*seen];
    landmark.recurs = landmark.recurs || landmark.speaker == speaker;
  } else if (clock.landmarks.size() < kLandmarks) {
    clock.landmarks_by_form.Set(form, clock.landmarks.size());
    const uint64_t text = StableHash(Head(record.message, Mark::kBytes));
    clock.landmarks.push_back({form, text, record.position, record.time, speaker});
  }
}

void Roster::AddSuccess(const Record& record, bool ready) {
  const Clock* clock = record.time.empty() ? ClockOf(record.origin()) : nullptr;
  success_time_.Borrow(clock != nullptr ? clock->latest : record.time);
  Speaker* speaker = ready ? SpeakerOf(record.origin()) : nullptr;
  if (speaker == nullptr || speaker->ready.position != 0) return;
  speaker->ready.Borrow(record);
  LendTime(speaker->ready, record.origin());
  speaker->ready.Keep();
}

void Roster::AddTrouble(const Event& event, uint64_t key, int64_t last_success) {
  Speaker* speaker = SpeakerOf(event.origin);
  if (speaker == nullptr) return;
  std::vector<Speaker::Trouble>& troubles = speaker->troubles;
  const auto is_outlived = [&](const Speaker::Trouble& it) { return it.mark.position < last_success; };
  auto held = std::ranges::find(troubles, key, &Speaker::Trouble::key);
  if (held == troubles.end() && troubles.size() < kTroublesPerSpeaker) {
    troubles.reserve(kTroublesPerSpeaker / 4);
    held = troubles.emplace(troubles.end());
  } else if (held == troubles.end()) {
    // The first troubles tell what began it and the last one how it ended.
    held = std::ranges::find_if(troubles.begin(), troubles.end() - 1, is_outlived);
  } else if (!is_outlived(*held)) {
    return;
  }
  held->key = key;
  held->mark.Set(event);
  LendTime(held->mark, event.origin);
  held->mark.Keep();
  // What was observed from outside is no line of the log, and may be all there is.
  if (speaker->first.position == 0) speaker->first = speaker->last = held->mark;
}

void Roster::Keep() {
  for (Speaker& speaker : speakers_) speaker.last.Keep();
  for (Clock& clock : clocks_) clock.latest.Keep();
  success_time_.Keep();
}

const Clock& Roster::OneOfSeveralClocks(const Origin& origin) const {
  const auto own = FindClock(clocks_, origin);
  return own == clocks_.end() ? clocks_.front() : *own;
}

bool Roster::is_full() const { return speakers_.size() >= limits::kProcesses; }

[[gnu::noinline]] Speaker* Roster::SpeakerOf(const Origin& origin) {
  const auto known = std::ranges::find_if(speakers_, [&](const Speaker& speaker) { return speaker.IsNamed(origin); });
  if (known != speakers_.end()) {
    known->origin.CompleteFrom(origin);
    return &*known;
  }
  constexpr size_t kUsualSpeakers = 12;
  speakers_.reserve(kUsualSpeakers);
  if (is_full()) return nullptr;
  speakers_.emplace_back().origin = origin;
  return &speakers_.back();
}

uint32_t Roster::PlaceOfSpeaker(const Origin& origin) {
  const Speaker* speaker = SpeakerOf(origin);
  return speaker == nullptr ? Voice::kNone : static_cast<uint32_t>(speaker - speakers_.data());
}

[[gnu::noinline]] uint32_t Roster::OwnClockOf(const Record& record) {
  const Origin& origin = record.origin();
  auto clock = FindClock(clocks_, origin);
  if (clock == clocks_.end()) {
    clock = clocks_.insert(
        clock,
        {.host = origin.host, .container = origin.container, .landmarks_until = record.position + kLandmarkLines});
    clock->landmarks.reserve(kLandmarks);
    clock->landmarks_by_form.Reserve(kLandmarks);
  }
  return clock - clocks_.begin();
}

}  // namespace inferdiag::core
