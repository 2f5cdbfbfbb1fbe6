#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "diagnosis/recent_lines.h"
#include "diagnosis/roster.h"
#include "diagnosis/sightings.h"
#include "facts/fact_collector.h"
#include "facts/timeline.h"
#include "log/event.h"
#include "log/record.h"
#include "signatures/rule_set.h"

namespace inferdiag::core {

// The last thing that a process said while all was well.
struct Progress {
  Origin origin;
  Mark mark;
  uint64_t writer = UINT64_MAX;  // The number of the one whose origin this is, if it is known.
};

// What is kept of one launch of an engine.
class Run {
 public:
  void AddMilestone(const Milestone& milestone, const Record& record);
  void AddRecord(const Record& record);
  // For a line that stands by itself, is no error and matches no rule.
  void AddPlainLine(const Record& record);
  void AddEvent(const Event& event, std::vector<Hit> hits, bool post);

  // Whether this start-up line begins another launch.
  bool IsEndedBy(const Milestone& start, const Record& record, bool post) const;
  bool HasTrouble() const;
  // Whether it got under way and then simply stopped printing, as when it is killed from outside.
  bool BreaksOff() const;
  // Whether both ended with the same error.
  bool FailsLike(const Run& other) const;
  // Counts `other`, which fails like this one, as a launch of this run, unless it is the same launch pasted again.
  void Absorb(const Run& other, bool post);
  void KeepSightings(size_t most) { sightings_.Keep(most, timeline_.LastSuccess()); }
  // The next launch, with what it printed while importing, before the line that shows that it began.
  Run Successor() const;

  // Where the first trouble is; past the end if there is none.
  int64_t TroublePosition() const;
  // With the rank that the process gave on any other line.
  Origin OriginOf(const Event& event) const;

  const std::vector<Sighting>& sightings() const { return sightings_.all(); }
  const Roster& roster() const { return roster_; }
  const Timeline& timeline() const { return timeline_; }
  const std::vector<Progress>& progress_before_hang() const { return progress_before_hang_; }
  int64_t end_position() const { return end_position_; }
  int64_t launches() const { return launches_; }
  bool dropped_sightings() const { return sightings_.dropped_any(); }

  Logged& logged_so_far() { return logged_; }
  const Observations& logged() const { return logged_.observations; }
  Neighbours& neighbours() { return neighbours_; }
  const Neighbours& neighbours() const { return neighbours_; }

 private:
  friend struct PartialFields;

  static constexpr size_t kNoProgress = SIZE_MAX;

  // An index into `progress_`, or kNoProgress.
  size_t PlaceOfProgress(const std::string& identity);
  size_t Meet(const Writer& writer);
  const Sighting* FinalTrouble() const;

  Sightings sightings_;
  Roster roster_;
  RecentLines recent_;
  int64_t context_wanted_until_ = 0;
  Timeline timeline_;
  Logged logged_;
  Neighbours neighbours_;
  NameMap<int64_t> ranks_;
  std::vector<Progress> progress_;
  NameMap<size_t> progress_by_identity_;
  PerWriter<size_t> progress_by_writer_;
  std::vector<Progress> progress_before_hang_;
  int64_t hang_position_ = 0;
  int64_t end_position_ = 0;
  std::vector<std::string> starts_;  // Which start-up lines were printed, and by whom.
  std::string start_time_;
  PrintedTime latest_time_;
  int64_t launches_ = 1;
};

}  // namespace inferdiag::core
