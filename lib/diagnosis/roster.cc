#include "diagnosis/roster.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

constexpr size_t kMarkBytes = 200;
constexpr size_t kTroublesPerSpeaker = 16;
constexpr size_t kWritersRemembered = 4 * limits::kProcesses;
// Ranks pass their barriers while they start, so only the beginning of a log is searched for landmarks.
constexpr int64_t kLandmarkLines = 2000;
constexpr size_t kLandmarks = 128;
constexpr size_t kLandmarkBytes = 48;

auto FindClock(auto& clocks, const Origin& origin) {
  return std::ranges::find_if(
      clocks, [&](const Clock& clock) { return clock.host == origin.host && clock.container == origin.container; });
}

uint64_t HashWithoutDigits(std::string_view message) {
  std::array<char, kLandmarkBytes> form{};
  size_t size = 0;
  for (const char byte : message) {
    if (!absl::ascii_isdigit(byte)) form.at(size++) = byte;
    if (size == form.size()) break;
  }
  return StableHash({form.data(), size});
}

void AddLandmark(const Record& record, size_t speaker, std::vector<Clock::Landmark>& landmarks) {
  const uint64_t form = HashWithoutDigits(record.message);
  if (const auto seen = std::ranges::find(landmarks, form, &Clock::Landmark::form); seen != landmarks.end()) {
    seen->recurs = seen->recurs || seen->speaker == speaker;
  } else if (landmarks.size() < kLandmarks) {
    landmarks.push_back({form, StableHash(Head(record.message, kMarkBytes)), record.position, record.time, speaker});
  }
}

}  // namespace

void Roster::Add(const Record& record) {
  if (record.message.empty() || record.overflow || record.line == 0 || record.IsByPerson()) return;
  Speaker* speaker = SpeakerOf(*record.writer);
  if (speaker == nullptr) return;
  if (!record.time.empty()) AddTime(record, static_cast<size_t>(speaker - speakers_.data()));
  Set(speaker->last, record);
  if (speaker->first.position == 0) speaker->first = speaker->last;
}

void Roster::AddSuccess(const Record& record, bool ready) {
  const Clock* clock = ClockOf(record.origin());
  success_time_ = record.time.empty() && clock != nullptr ? clock->latest : record.time;
  Speaker* speaker = ready ? SpeakerOf(record.origin()) : nullptr;
  if (speaker != nullptr && speaker->ready.position == 0) Set(speaker->ready, record);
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
  held->mark.line.number = event.headline().number;
  held->mark.line.text = Head(event.headline().text, kMarkBytes);
  held->mark.position = event.position;
  Stamp(held->mark, event.origin, event.time);
  // What was observed from outside is no line of the log, and may be all there is.
  if (speaker->first.position == 0) speaker->first = speaker->last = held->mark;
}

const Clock* Roster::ClockOf(const Origin& origin) const {
  if (clocks_.size() < 2) return clocks_.empty() ? nullptr : &clocks_.front();
  const auto own = FindClock(clocks_, origin);
  return own == clocks_.end() ? &clocks_.front() : &*own;
}

bool Roster::is_full() const { return speakers_.size() >= limits::kProcesses; }

Speaker* Roster::SpeakerOf(const Origin& origin) {
  const auto known = std::ranges::find_if(speakers_, [&](const Speaker& speaker) { return speaker.IsNamed(origin); });
  if (known == speakers_.end()) return is_full() ? nullptr : &speakers_.emplace_back(Speaker{.origin = origin});
  known->origin.CompleteFrom(origin);
  return &*known;
}

Speaker* Roster::SpeakerOf(const Writer& writer) {
  if (const auto known = by_writer_.find(writer.key); known != by_writer_.end()) return &speakers_[known->second];
  Speaker* speaker = SpeakerOf(writer.origin);
  if (by_writer_.size() == kWritersRemembered) by_writer_.clear();
  if (speaker != nullptr) by_writer_.emplace(writer.key, speaker - speakers_.data());
  return speaker;
}

void Roster::AddTime(const Record& record, size_t speaker) {
  auto clock = FindClock(clocks_, record.origin());
  if (clock == clocks_.end()) clock = clocks_.insert(clock, {record.origin().host, record.origin().container});
  clock->latest = record.time;
  if (record.fit == nullptr && record.level < Level::kWarning && ++clock->lines <= kLandmarkLines) {
    AddLandmark(record, speaker, clock->landmarks);
  }
}

void Roster::Set(Mark& mark, const Record& record) const {
  mark.line.number = record.line;
  mark.line.text = Head(record.message, kMarkBytes);
  mark.position = record.position;
  Stamp(mark, record.origin(), record.time);
}

void Roster::Stamp(Mark& mark, const Origin& origin, const std::string& time) const {
  mark.timed = !time.empty();
  const Clock* clock = mark.timed ? nullptr : ClockOf(origin);
  mark.time = clock == nullptr ? time : clock->latest;
}

}  // namespace inferdiag::core
