#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "base/hash_table.h"
#include "diagnosis/mark.h"
#include "log/event.h"
#include "log/record.h"

namespace inferdiag::core {

// All the lines of a run that carry the same names. One process may speak under several.
struct Speaker {
  struct Trouble {
    uint64_t key = 0;  // Of its sighting.
    Mark mark;
  };

  Origin origin;
  Mark first;
  Mark ready;
  Mark last;
  std::vector<Trouble> troubles;  // The first of each kind, since the engine last succeeded.

  bool IsNamed(const Origin& other) const {
    const auto names = [](const Origin& it) { return std::tie(it.pid, it.rank, it.process, it.host, it.container); };
    return names(origin) == names(other);
  }
};

// The times that one host or container printed in a run.
struct Clock {
  // The first line of some form, by which this clock can be set against another that saw the same.
  struct Landmark {
    uint64_t form = 0;  // A hash of the text without its digits.
    uint64_t text = 0;
    int64_t position = 0;
    PrintedTime time;
    size_t speaker = 0;
    bool recurs = false;
  };

  std::string host;
  std::string container;
  PrintedTime latest;
  std::vector<Landmark> landmarks;
  HashTable<size_t> landmarks_by_form;
  int64_t landmarks_until = 0;  // A position.
};

// Who spoke in one run, and by which clocks. It sees every line, so it parses nothing.
class Roster {
 public:
  // Where one writer's lines go. They are indexes, since a roster is copied.
  struct Voice {
    static constexpr uint32_t kUnknown = UINT32_MAX;
    static constexpr uint32_t kNone = kUnknown - 1;

    uint32_t speaker = kUnknown;
    uint32_t clock = kUnknown;
  };

  // The caller keeps a voice for each writer.
  void Add(const Record& record, Voice& voice);
  void AddSuccess(const Record& record, bool ready);
  void AddTrouble(const Event& event, uint64_t key, int64_t last_success);
  // Copies what it has borrowed from records.
  void Keep();

  // That of the origin's host, or else the first. Null if the run printed no time.
  [[gnu::always_inline]] const Clock* ClockOf(const Origin& origin) const {
    if (clocks_.empty()) return nullptr;
    return clocks_.size() == 1 ? &clocks_.front() : &OneOfSeveralClocks(origin);
  }

  const std::vector<Speaker>& speakers() const { return speakers_; }
  const std::vector<Clock>& clocks() const { return clocks_; }
  // Whether there may have been more speakers.
  bool is_full() const;
  // When the engine last became ready or completed a request.
  std::string_view success_time() const { return success_time_; }

 private:
  friend struct PartialFields;

  // Null once the roster is full.
  Speaker* SpeakerOf(const Origin& origin);
  uint32_t PlaceOfSpeaker(const Origin& origin);
  uint32_t OwnClockOf(const Record& record);
  static void AddLandmark(const Record& record, size_t speaker, Clock& clock);
  const Clock& OneOfSeveralClocks(const Origin& origin) const;
  [[gnu::always_inline]] void LendTime(Mark& mark, const Origin& origin) const {
    if (const Clock* clock = mark.timed ? nullptr : ClockOf(origin)) mark.time.Borrow(clock->latest);
  }

  std::vector<Speaker> speakers_;
  std::vector<Clock> clocks_;
  PrintedTime success_time_;
};

[[gnu::always_inline]] inline void Roster::Add(const Record& record, Voice& voice) {
  if (record.message.empty() || record.overflow || record.line == 0 || record.IsByPerson()) return;
  if (voice.speaker == Voice::kUnknown) voice.speaker = PlaceOfSpeaker(record.origin());
  if (voice.speaker == Voice::kNone) return;
  Speaker& speaker = speakers_[voice.speaker];
  speaker.last.Borrow(record);
  if (record.time.empty()) {
    LendTime(speaker.last, record.origin());
  } else {
    if (voice.clock == Voice::kUnknown) voice.clock = OwnClockOf(record);
    Clock& clock = clocks_[voice.clock];
    clock.latest.Borrow(record.time);
    if (record.position < clock.landmarks_until && record.fit == nullptr && record.level < Level::kWarning) {
      AddLandmark(record, voice.speaker, clock);
    }
  }
  if (speaker.first.position == 0) speaker.first = speaker.last;
}

}  // namespace inferdiag::core
