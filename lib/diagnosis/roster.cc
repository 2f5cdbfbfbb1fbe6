#include "diagnosis/roster.h"

#include <algorithm>

#include "base/hash.h"
#include "base/limits.h"

namespace inferdiag::core {
namespace {

constexpr size_t kTroublesPerSpeaker = 16;
// Ranks pass their barriers while they start, so only the beginning of a log is searched for landmarks.
constexpr int64_t kLandmarkLines = 2000;
constexpr size_t kLandmarks = 128;

auto FindClock(auto& clocks, const Origin& origin) {
  return std::ranges::find_if(
      clocks, [&](const Clock& clock) { return clock.host == origin.host && clock.container == origin.container; });
}

void AddLandmark(const Record& record, size_t speaker, Clock& clock) {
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

}  // namespace

void Roster::Add(const Record& record) {
  if (record.message.empty() || record.overflow || record.line == 0 || record.IsByPerson()) return;
  Voice& voice = voices_.For(*record.writer, [&] { return VoiceOf(record.origin()); });
  if (voice.speaker == Voice::kNone) return;
  Speaker& speaker = speakers_[voice.speaker];
  speaker.last.Set(record);
  if (record.time.empty()) {
    LendTime(speaker.last, record.origin());
  } else {
    if (voice.clock == Voice::kNone) voice.clock = OwnClockOf(record.origin());
    Clock& clock = clocks_[voice.clock];
    clock.latest = record.time;
    if (record.fit == nullptr && record.level < Level::kWarning && ++clock.lines <= kLandmarkLines) {
      AddLandmark(record, voice.speaker, clock);
    }
  }
  if (speaker.first.position == 0) speaker.first = speaker.last;
}

void Roster::AddSuccess(const Record& record, bool ready) {
  const Clock* clock = record.time.empty() ? ClockOf(record.origin()) : nullptr;
  success_time_ = clock != nullptr ? clock->latest : record.time;
  Speaker* speaker = ready ? SpeakerOf(record.origin()) : nullptr;
  if (speaker == nullptr || speaker->ready.position != 0) return;
  speaker->ready.Set(record);
  LendTime(speaker->ready, record.origin());
}

void Roster::AddTrouble(const Event& event, uint64_t key, int64_t last_success) {
  Speaker* speaker = SpeakerOf(event.origin);
  if (speaker == nullptr) return;
  std::vector<Speaker::Trouble>& troubles = speaker->troubles;
  const auto is_outlived = [&](const Speaker::Trouble& it) { return it.mark.position < last_success; };
  auto held = std::ranges::find(troubles, key, &Speaker::Trouble::key);
  if (held == troubles.end() && troubles.size() < kTroublesPerSpeaker) {
    held = troubles.emplace(held);
  } else if (held == troubles.end()) {
    // The first troubles tell what began it and the last one how it ended.
    held = std::ranges::find_if(troubles.begin(), troubles.end() - 1, is_outlived);
  } else if (!is_outlived(*held)) {
    return;
  }
  held->key = key;
  held->mark.Set(event);
  LendTime(held->mark, event.origin);
  // What was observed from outside is no line of the log, and may be all there is.
  if (speaker->first.position == 0) speaker->first = speaker->last = held->mark;
}

const Clock* Roster::ClockOf(const Origin& origin) const {
  if (clocks_.size() < 2) return clocks_.empty() ? nullptr : &clocks_.front();
  const auto own = FindClock(clocks_, origin);
  return own == clocks_.end() ? &clocks_.front() : &*own;
}

bool Roster::is_full() const { return speakers_.size() >= limits::kProcesses; }

[[gnu::noinline]] Speaker* Roster::SpeakerOf(const Origin& origin) {
  const auto known = std::ranges::find_if(speakers_, [&](const Speaker& speaker) { return speaker.IsNamed(origin); });
  if (known == speakers_.end()) return is_full() ? nullptr : &speakers_.emplace_back(Speaker{.origin = origin});
  known->origin.CompleteFrom(origin);
  return &*known;
}

Roster::Voice Roster::VoiceOf(const Origin& origin) {
  const Speaker* speaker = SpeakerOf(origin);
  return {speaker == nullptr ? Voice::kNone : static_cast<uint32_t>(speaker - speakers_.data())};
}

[[gnu::noinline]] uint32_t Roster::OwnClockOf(const Origin& origin) {
  auto clock = FindClock(clocks_, origin);
  if (clock == clocks_.end()) clock = clocks_.insert(clock, {origin.host, origin.container});
  return clock - clocks_.begin();
}

void Roster::LendTime(Mark& mark, const Origin& origin) const {
  if (const Clock* clock = mark.timed ? nullptr : ClockOf(origin)) mark.time = clock->latest;
}

}  // namespace inferdiag::core
