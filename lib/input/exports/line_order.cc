#include "input/exports/line_order.h"

#include <algorithm>
#include <limits>

#include "log/printed_time.h"

namespace inferdiag::core {
namespace {

struct TimedEntry {
  ExtractedLog::Entry entry;
  std::string time;
  double seconds = 0;
};

// Splits the entries into groups, and reverses the order of the groups. The order inside each group is kept.
// `begins_group(first, entry)` says whether `entry` starts a new group after the group that starts with `first`.
template <typename BeginsGroup>
void ReverseGroups(std::vector<TimedEntry>& entries, BeginsGroup begins_group) {
  for (auto first = entries.begin(); first != entries.end();) {
    const auto last =
        std::find_if(first + 1, entries.end(), [&](const TimedEntry& it) { return begins_group(*first, it); });
    std::reverse(std::exchange(first, last), last);
  }
  std::ranges::reverse(entries);
}

void Reverse(std::vector<TimedEntry>& entries, int64_t traceback_direction) {
  if (traceback_direction < 0) {
    std::ranges::reverse(entries);
    return;
  }
  // Lines without a time continue a message, so they stay below its first line. If the tracebacks already read
  // downwards, lines with the same time also keep their order.
  ReverseGroups(entries, [&](const TimedEntry& first, const TimedEntry& next) {
    return !next.time.empty() && (traceback_direction == 0 || next.time != first.time);
  });
}

void SortByTime(std::vector<TimedEntry>& entries) {
  const auto timed = std::ranges::find_if(entries, [](const TimedEntry& it) { return !it.time.empty(); });
  if (timed == entries.end()) return;
  const std::string epoch = timed->time;
  double seconds = -std::numeric_limits<double>::infinity();
  for (TimedEntry& it : entries) {
    it.seconds = seconds = SecondsBetween(epoch, it.time, Fractions::kAlways).value_or(seconds);
  }
  std::ranges::stable_sort(entries, {}, &TimedEntry::seconds);
}

}  // namespace

void OrderDetector::Add(const LinePreview& line) {
  using enum LineKind;
  const LineKind last_kind = std::exchange(last_kinds_.try_emplace(line.process, kPlain).first->second, line.kind);
  if (last_kind == kTraceback && line.kind == kFrame) {
    ++traceback_direction_;
    has_downward_traceback_ = true;
  }
  if (last_kind == kFrame && line.kind == kTraceback) --traceback_direction_;
  has_fence_ = has_fence_ || (line.time.empty() && line.kind == kFence);
  ++lines_;
  if (line.time.empty()) return;
  ++timed_;
  timed_by_transport_ += line.has_transport_time ? 1 : 0;
  const std::string last = std::exchange(last_times_[line.time.size()], line.time);
  if (last.empty() || last == line.time) return;
  double step = IsPlainlyInOrder(last, line.time) ? 1 : IsPlainlyInOrder(line.time, last) ? -1 : 0;
  if (step == 0) step = SecondsBetween(last, line.time).value_or(0);
  rises_ += step > 0 ? 1 : 0;
  falls_ += step < 0 ? 1 : 0;
}

bool OrderDetector::IsNewestFirst() const {
  // Processes print slightly out of order, and a post quotes its excerpts in any order, so one fall proves little. A
  // log collector's times are exact, and there one fall is enough.
  const int64_t least_falls = timed_by_transport_ == lines_ ? 1 : 2 * timed_ >= lines_ ? 2 : 3;
  if (has_fence_ && 2 * timed_ < lines_) return false;
  // A whole crash may have one timestamp. Then only the traceback shows the order.
  if (traceback_direction_ < 0 && !has_downward_traceback_ && rises_ == 0 && !has_fence_) return true;
  return falls_ > 3 * rises_ && falls_ >= (traceback_direction_ < 0 ? 1 : least_falls);
}

bool OrderDetector::IsDecided() const {
  constexpr int64_t kEnoughRises = 4;
  constexpr int64_t kEnoughFalls = 16;
  constexpr int64_t kLinesWithoutEvidence = 300;
  constexpr int64_t kMostLines = 2000;
  return (rises_ >= kEnoughRises && rises_ > falls_) || (falls_ >= kEnoughFalls && IsNewestFirst()) ||
         lines_ >= (falls_ == 0 && traceback_direction_ >= 0 ? kLinesWithoutEvidence : kMostLines);
}

void PutOldestFirst(ExtractedLog& log, const LinePreviewer& preview) {
  OrderDetector detector;
  std::vector<TimedEntry> entries;
  entries.reserve(log.entries.size());
  size_t timed_by_transport = 0;
  for (ExtractedLog::Entry& entry : log.entries) {
    LinePreview line = preview(entry.text);
    if (!Trim(entry.text).empty()) detector.Add(line);
    timed_by_transport += line.has_transport_time ? 1 : 0;
    entries.push_back({std::move(entry), std::move(line.time)});
  }
  if (detector.IsNewestFirst()) Reverse(entries, detector.traceback_direction());
  const bool has_service_times = log.has_records && 2 * timed_by_transport > entries.size();
  if (has_service_times && detector.has_falls() && detector.has_rises()) SortByTime(entries);
  std::ranges::transform(entries, log.entries.begin(), [](TimedEntry& it) { return std::move(it.entry); });
}

}  // namespace inferdiag::core
