#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "log/events/event.h"
#include "rules/rule_set.h"
#include "scan/packed_lines.h"

namespace inferdiag::core {

// An event that may matter, with all its repeats folded into it. All but the count is of the repeats since the engine
// last succeeded, because the earlier ones were outlived.
struct ErrorGroup {
  Event event;  // The repeat that came first, or the first with frames.
  std::vector<Hit> hits;
  uint64_t key = 0;
  int64_t count = 0;
  int64_t streak = 0;
  int64_t first_position = 0;
  int64_t last_position = 0;
  // A traceback has no time of its own, so these are the latest that the log had printed.
  std::string first_time;
  std::string last_time;
  std::vector<EventLine> context;     // The lines round the event's headline.
  PackedLines packed_context;         // Likewise, until the run has been scanned.
  std::vector<uint64_t> occurrences;  // By which a second paste is told from a second failure.

  // The same for an event and its repeats.
  static uint64_t KeyOf(const Event& event, const std::vector<Hit>& hits, Formed headline);

  // Whether it could be a failure by itself, for all that is known before conditions are tried.
  bool IsTrouble() const;
  // An error line that no rule knows.
  bool IsBare() const { return hits.empty() && event.kind == Event::Kind::kMessage; }
};

// Whether `later`, though printed after `earlier`, happened before it in another process.
bool OvertookByClock(const Event& later, const Event& earlier);

// The sightings of one run, in bounded memory.
class ErrorGroups {
 public:
  // Gives the sighting that it is now part of.
  ErrorGroup& Add(uint64_t key, const Event& event, std::vector<Hit> hits, std::string_view time, int64_t last_success);
  // For a line that came after an event had ended.
  void AddContext(int64_t number, std::string_view text);
  // Adds the counts of those that `other` has too.
  void AddCounts(const ErrorGroups& other);
  void Keep(size_t most, int64_t last_success);
  // Gives each its context, and its hits their places and captures.
  void Finish();

  const std::vector<ErrorGroup>& all() const { return all_; }
  bool dropped_any() const { return dropped_any_; }

 private:
  friend struct PartialFields;

  std::vector<ErrorGroup> all_;
  bool dropped_any_ = false;
};

}  // namespace inferdiag::core
