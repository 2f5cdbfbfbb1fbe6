#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "base/hash_table.h"
#include "log/events/event.h"
#include "log/parse/record.h"
#include "scan/line_ref.h"

namespace inferdiag::core {

// All the lines of a run that carry the same names. One process may speak under several.
struct ProcessActivity {
  struct Trouble {
    uint64_t key = 0;  // Of its sighting.
    LineRef line_ref;
  };

  ProcessId process_id;
  LineRef first;
  LineRef ready;
  LineRef last;
  std::vector<Trouble> troubles;  // The first of each kind, since the engine last succeeded.

  bool IsNamed(const ProcessId& other) const {
    const auto names = [](const ProcessId& it) { return std::tie(it.pid, it.rank, it.process, it.host, it.container); };
    return names(process_id) == names(other);
  }
};

// The times that one host or container printed in a run.
struct HostClock {
  // The first line of some form, by which this clock can be set against another that saw the same.
  struct SyncPoint {
    uint64_t form = 0;  // A hash of the text without its digits.
    uint64_t text = 0;
    int64_t position = 0;
    PrintedTime time;
    size_t activity = 0;
    bool recurs = false;
  };

  std::string host;
  std::string container;
  PrintedTime latest;
  std::vector<SyncPoint> sync_points;
  HashTable<size_t> sync_points_by_form;
  int64_t sync_points_until = 0;  // A position.
};

// Who spoke in one run, and by which clocks. It sees every line, so it parses nothing.
class ProcessTable {
 public:
  // Where one writer's lines go. They are indexes, since a roster is copied.
  struct Voice {
    static constexpr uint32_t kUnknown = UINT32_MAX;
    static constexpr uint32_t kNone = kUnknown - 1;

    uint32_t activity = kUnknown;
    uint32_t clock = kUnknown;
  };

  // The caller keeps a voice for each writer.
  void Add(const Record& record, Voice& voice);
  void AddSuccess(const Record& record, bool ready);
  void AddTrouble(const Event& event, uint64_t key, int64_t last_success);
  // Copies what it has borrowed from records.
  void Keep();

  // That of the origin's host, or else the first. Null if the run printed no time.
  [[gnu::always_inline]] const HostClock* ClockOf(const ProcessId& process_id) const {
    if (clocks_.empty()) return nullptr;
    return clocks_.size() == 1 ? &clocks_.front() : &OneOfSeveralClocks(process_id);
  }

  const std::vector<ProcessActivity>& activities() const { return activities_; }
  const std::vector<HostClock>& clocks() const { return clocks_; }
  // Whether there may have been more speakers.
  bool is_full() const;
  // When the engine last became ready or completed a request.
  std::string_view success_time() const { return success_time_; }

 private:
  friend struct PartialFields;

  // Null once the roster is full.
  ProcessActivity* ActivityOf(const ProcessId& process_id);
  uint32_t PlaceOfActivity(const ProcessId& process_id);
  uint32_t OwnClockOf(const Record& record);
  static void AddSyncPoint(const Record& record, size_t activity, HostClock& clock);
  const HostClock& OneOfSeveralClocks(const ProcessId& process_id) const;
  [[gnu::always_inline]] void LendTime(LineRef& line_ref, const ProcessId& process_id) const {
    if (const HostClock* clock = line_ref.timed ? nullptr : ClockOf(process_id)) line_ref.time.Borrow(clock->latest);
  }

  std::vector<ProcessActivity> activities_;
  std::vector<HostClock> clocks_;
  PrintedTime success_time_;
};

[[gnu::always_inline]] inline void ProcessTable::Add(const Record& record, Voice& voice) {
  if (record.message.empty() || record.overflow || record.line == 0 || record.IsByPerson()) return;
  if (voice.activity == Voice::kUnknown) voice.activity = PlaceOfActivity(record.process_id());
  if (voice.activity == Voice::kNone) return;
  ProcessActivity& activity = activities_[voice.activity];
  activity.last.Borrow(record);
  if (record.time.empty()) {
    LendTime(activity.last, record.process_id());
  } else {
    if (voice.clock == Voice::kUnknown) voice.clock = OwnClockOf(record);
    HostClock& clock = clocks_[voice.clock];
    clock.latest.Borrow(record.time);
    if (record.position < clock.sync_points_until && record.fit == nullptr && record.level < Level::kWarning) {
      AddSyncPoint(record, voice.activity, clock);
    }
  }
  if (activity.first.position == 0) activity.first = activity.last;
}

}  // namespace inferdiag::core
