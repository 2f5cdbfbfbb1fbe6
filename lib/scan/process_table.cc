#include "scan/process_table.h"

#include <algorithm>

#include "base/hash.h"
#include "base/limits.h"

namespace inferdiag::core {
namespace {

constexpr size_t kTroublesPerActivity = 16;
// Ranks pass their barriers while they start, so only the beginning of a log is searched for landmarks.
constexpr int64_t kSyncPointLines = 4000;
constexpr size_t kSyncPoints = 128;

auto FindClock(auto& clocks, const ProcessId& process_id) {
  return std::ranges::find_if(clocks, [&](const HostClock& clock) {
    return clock.host == process_id.host && clock.container == process_id.container;
  });
}

}  // namespace

void ProcessTable::AddSyncPoint(const Record& record, size_t activity, HostClock& clock) {
  const uint64_t form = OpeningOf(record.formed());
  if (const size_t* seen = clock.sync_points_by_form.Find(form)) {
    HostClock::SyncPoint& sync_point = clock.sync_points[*seen];
    sync_point.recurs = sync_point.recurs || sync_point.activity == activity;
  } else if (clock.sync_points.size() < kSyncPoints) {
    clock.sync_points_by_form.Set(form, clock.sync_points.size());
    const uint64_t text = StableHash(Head(record.message, LineRef::kBytes));
    clock.sync_points.push_back({form, text, record.position, record.time, activity});
  }
}

void ProcessTable::AddSuccess(const Record& record, bool ready) {
  const HostClock* clock = record.time.empty() ? ClockOf(record.process_id()) : nullptr;
  success_time_.Borrow(clock != nullptr ? clock->latest : record.time);
  ProcessActivity* activity = ready ? ActivityOf(record.process_id()) : nullptr;
  if (activity == nullptr || activity->ready.position != 0) return;
  activity->ready.Borrow(record);
  LendTime(activity->ready, record.process_id());
  activity->ready.Keep();
}

void ProcessTable::AddTrouble(const Event& event, uint64_t key, int64_t last_success) {
  ProcessActivity* activity = ActivityOf(event.process_id);
  if (activity == nullptr) return;
  std::vector<ProcessActivity::Trouble>& troubles = activity->troubles;
  const auto is_outlived = [&](const ProcessActivity::Trouble& it) { return it.line_ref.position < last_success; };
  auto held = std::ranges::find(troubles, key, &ProcessActivity::Trouble::key);
  if (held == troubles.end() && troubles.size() < kTroublesPerActivity) {
    troubles.reserve(kTroublesPerActivity / 4);
    held = troubles.emplace(troubles.end());
  } else if (held == troubles.end()) {
    // The first troubles tell what began it and the last one how it ended.
    held = std::ranges::find_if(troubles.begin(), troubles.end() - 1, is_outlived);
  } else if (!is_outlived(*held)) {
    return;
  }
  held->key = key;
  held->line_ref.Set(event);
  LendTime(held->line_ref, event.process_id);
  held->line_ref.Keep();
  // What was observed from outside is no line of the log, and may be all there is.
  if (activity->first.position == 0) activity->first = activity->last = held->line_ref;
}

void ProcessTable::Keep() {
  for (ProcessActivity& activity : activities_) activity.last.Keep();
  for (HostClock& clock : clocks_) clock.latest.Keep();
  success_time_.Keep();
}

const HostClock& ProcessTable::OneOfSeveralClocks(const ProcessId& process_id) const {
  const auto own = FindClock(clocks_, process_id);
  return own == clocks_.end() ? clocks_.front() : *own;
}

bool ProcessTable::is_full() const { return activities_.size() >= limits::kProcesses; }

[[gnu::noinline]] ProcessActivity* ProcessTable::ActivityOf(const ProcessId& process_id) {
  const auto known =
      std::ranges::find_if(activities_, [&](const ProcessActivity& activity) { return activity.IsNamed(process_id); });
  if (known != activities_.end()) {
    known->process_id.CompleteFrom(process_id);
    return &*known;
  }
  constexpr size_t kUsualActivities = 12;
  activities_.reserve(kUsualActivities);
  if (is_full()) return nullptr;
  activities_.emplace_back().process_id = process_id;
  return &activities_.back();
}

uint32_t ProcessTable::PlaceOfActivity(const ProcessId& process_id) {
  const ProcessActivity* activity = ActivityOf(process_id);
  return activity == nullptr ? Voice::kNone : static_cast<uint32_t>(activity - activities_.data());
}

[[gnu::noinline]] uint32_t ProcessTable::OwnClockOf(const Record& record) {
  const ProcessId& process_id = record.process_id();
  auto clock = FindClock(clocks_, process_id);
  if (clock == clocks_.end()) {
    clock = clocks_.insert(clock, {.host = process_id.host,
                                   .container = process_id.container,
                                   .sync_points_until = record.position + kSyncPointLines});
    clock->sync_points.reserve(kSyncPoints);
    clock->sync_points_by_form.Reserve(kSyncPoints);
  }
  return clock - clocks_.begin();
}

}  // namespace inferdiag::core
