#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "facts/fact_collector.h"
#include "facts/timeline.h"
#include "log/events/event.h"
#include "log/parse/per_writer.h"
#include "log/parse/record.h"
#include "rules/rule_set.h"
#include "scan/error_groups.h"
#include "scan/process_table.h"
#include "scan/recent_lines.h"

namespace inferdiag::core {

// The last thing that a process said while all was well.
struct Progress {
  ProcessId process_id;
  LineRef line_ref;
  uint64_t writer = UINT64_MAX;  // The number of the one whose origin this is, if it is known.
};

// What is kept of one launch of an engine.
class Run {
 public:
  void AddMilestone(const Milestone& milestone, const Record& record);
  void AddStart(const Milestone& start, const Record& record);
  void AddRecord(const Record& record);
  // For a line that stands by itself, is no error and matches no rule.
  void AddPlainLine(const Record& record);
  void AddEvent(const Event& event, std::vector<Hit> hits, Formed headline, bool post);
  // Copies what it has borrowed from records.
  void Keep();
  // Most runs of a crash loop are dropped, so what only judging needs waits for this.
  void Finish();

  // Whether this start-up line begins another launch.
  bool IsEndedBy(const Milestone& start, const Record& record, bool post) const;
  bool HasTrouble() const;
  // Whether it got under way and then simply stopped printing, as when it is killed from outside.
  bool BreaksOff() const;
  // That of the sighting with which it ended, if it failed.
  std::optional<uint64_t> KeyOfFailure() const;
  bool FailsWith(uint64_t key) const;
  // Counts `other`, which fails like this one, as a launch of this run, unless it is the same launch pasted again.
  void Absorb(const Run& other, bool post);
  void KeepErrorGroups(size_t most) { error_groups_.Keep(most, timeline_.LastSuccess()); }
  // The next launch, with what it printed while importing, before the line that shows that it began.
  Run Successor();

  // Where the first trouble is; past the end if there is none.
  int64_t TroublePosition() const;
  // With the rank that the process gave on any other line.
  ProcessId ProcessIdOf(const Event& event) const;

  const std::vector<ErrorGroup>& error_groups() const { return error_groups_.all(); }
  const ProcessTable& process_table() const { return process_table_; }
  const Timeline& timeline() const { return timeline_; }
  const std::vector<Progress>& progress_before_hang() const { return progress_before_hang_; }
  int64_t end_position() const { return end_position_; }
  int64_t launches() const { return launches_; }
  bool dropped_error_groups() const { return error_groups_.dropped_any(); }

  Logged& logged_so_far() { return logged_; }
  const Observations& logged() const { return logged_.observations; }
  ContextLog& context_log() { return context_log_; }
  const ContextMatches& context_matches() const { return context_matches_; }

 private:
  friend struct PartialFields;

  static constexpr size_t kNoProgress = SIZE_MAX;

  struct Seat {
    ProcessTable::Voice voice;
    size_t progress = kNoProgress;
  };

  // An index into `progress_`, or kNoProgress.
  size_t PlaceOfProgress(const std::string& identity);
  void AddContext();
  [[gnu::always_inline]] Seat& SeatOf(const Writer& writer) {
    return seats_.For(writer, [&] { return Meet(writer); });
  }
  Seat Meet(const Writer& writer);
  const ErrorGroup* FinalTrouble() const;

  ErrorGroups error_groups_;
  ProcessTable process_table_;
  RecentLines recent_;
  int64_t context_wanted_until_ = 0;
  Timeline timeline_;
  Logged logged_;
  ContextLog context_log_;
  ContextMatches context_matches_;
  NameMap<int64_t> ranks_;
  std::vector<Progress> progress_;
  NameMap<size_t> progress_by_identity_;
  PerWriter<Seat> seats_;
  std::vector<Progress> progress_before_hang_;
  int64_t hang_position_ = 0;
  int64_t end_position_ = 0;
  std::vector<std::string> starts_;  // Which start-up lines were printed, and by whom.
  std::string start_time_;
  PrintedTime latest_time_;
  int64_t launches_ = 1;
};

// Every line passes through these.

[[gnu::always_inline]] inline void Run::AddMilestone(const Milestone& milestone, const Record& record) {
  timeline_.Add(milestone.kind, record.position, record.process_id().container);
  if (timeline_.LastSuccess() == record.position)
    process_table_.AddSuccess(record, milestone.kind == Milestone::Kind::kReady);
}

[[gnu::always_inline]] inline void Run::AddRecord(const Record& record) {
  if (!record.message.empty()) end_position_ = record.position;
  if (!record.time.empty()) latest_time_.Borrow(record.time);
  process_table_.Add(record, SeatOf(*record.writer).voice);
  if (recent_.Add(record) && record.line <= context_wanted_until_) AddContext();
}

[[gnu::always_inline]] inline void Run::AddPlainLine(const Record& record) {
  const Writer& writer = *record.writer;
  if (!record.tagged || writer.identity.empty() || record.ImpliedLevel() > Level::kInfo) return;
  size_t& place = SeatOf(writer).progress;
  if (place == kNoProgress) place = PlaceOfProgress(writer.identity);
  if (place == kNoProgress) return;
  Progress& progress = progress_[place];
  if (std::exchange(progress.writer, writer.number) != writer.number) progress.process_id = writer.process_id;
  progress.line_ref.Borrow(record);
}

}  // namespace inferdiag::core
