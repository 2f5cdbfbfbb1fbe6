#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "base/hash_table.h"
#include "diagnosis/mark.h"
#include "log/event.h"
#include "log/per_writer.h"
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
  int64_t lines = 0;
};

// Who spoke in one run, and by which clocks. It sees every line, so it parses nothing.
class Roster {
 public:
  void Add(const Record& record);
  void AddSuccess(const Record& record, bool ready);
  void AddTrouble(const Event& event, uint64_t key, int64_t last_success);

  // That of the origin's host, or else the first. Null if the run printed no time.
  const Clock* ClockOf(const Origin& origin) const;

  const std::vector<Speaker>& speakers() const { return speakers_; }
  const std::vector<Clock>& clocks() const { return clocks_; }
  // Whether there may have been more speakers.
  bool is_full() const;
  // When the engine last became ready or completed a request.
  std::string_view success_time() const { return success_time_; }

 private:
  friend struct PartialFields;

  // Indexes, since a roster is copied.
  struct Voice {
    static constexpr uint32_t kNone = UINT32_MAX;

    uint32_t speaker = kNone;
    uint32_t clock = kNone;
  };

  // Null once the roster is full.
  Speaker* SpeakerOf(const Origin& origin);
  Voice VoiceOf(const Origin& origin);
  uint32_t OwnClockOf(const Origin& origin);
  void LendTime(Mark& mark, const Origin& origin) const;

  std::vector<Speaker> speakers_;
  std::vector<Clock> clocks_;
  PrintedTime success_time_;
  PerWriter<Voice> voices_;
};

}  // namespace inferdiag::core
