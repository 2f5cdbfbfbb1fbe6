#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "log/event.h"
#include "log/record.h"

namespace inferdiag::core {

// A line, cut short, and when it was printed.
struct Mark {
  EventLine line;
  int64_t position = 0;  // Zero if there is no such line.
  std::string time;
  bool timed = false;  // If not, the time is that of a line nearby.
};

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
    std::string time;
    size_t speaker = 0;
    bool recurs = false;
  };

  std::string host;
  std::string container;
  std::string latest;
  std::vector<Landmark> landmarks;
  int64_t lines = 0;
};

// Who spoke in one run, and by which clocks. It sees every line, so it parses nothing and reuses its strings.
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
  const std::string& success_time() const { return success_time_; }

 private:
  friend struct PartialFields;

  // Null once the roster is full.
  Speaker* SpeakerOf(const Origin& origin);
  Speaker* SpeakerOf(const Writer& writer);
  void AddTime(const Record& record, size_t speaker);
  void Set(Mark& mark, const Record& record) const;
  void Stamp(Mark& mark, const Origin& origin, const std::string& time) const;

  std::vector<Speaker> speakers_;
  std::vector<Clock> clocks_;
  std::string success_time_;
  absl::flat_hash_map<size_t, size_t> by_writer_;  // From a writer's key to its speaker's index.
};

}  // namespace inferdiag::core
