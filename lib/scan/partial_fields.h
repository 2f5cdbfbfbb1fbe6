#pragma once

#include <algorithm>
#include <concepts>
#include <tuple>
#include <type_traits>

#include "scan/source_scanner.h"

namespace inferdiag::core {

template <typename T, typename Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

constexpr auto NamesOf(Event::Kind /*unused*/) {
  return EnumNames("message", "exception", "unfinished_traceback", "crash", "block", "dump");
}

// What a partial result holds of each type, for writing and reading alike: all that judging needs, and nothing that
// only scanning does.
struct PartialFields {
  static auto Of(MaybeConst<ScannedSource> auto& it) {
    return std::tie(it.name, it.runs, it.facts, it.host, it.missing, it.broken_off_runs, it.post, it.has_text,
                    it.has_log, it.has_milestones, it.had_long_line, it.dropped_runs, it.is_archive, it.unread,
                    it.line_map);
  }
  static auto Of(MaybeConst<Unread> auto& it) { return std::tie(it.reason, it.file, it.detail); }
  static auto Of(MaybeConst<LineMap> auto& it) { return std::tie(it.ranges); }
  static auto Of(MaybeConst<LineMap::Range> auto& it) {
    return std::tie(it.first, it.file_line, it.stride, it.backwards);
  }
  static auto Of(MaybeConst<Run> auto& it) {
    return std::tie(it.error_groups_, it.process_table_, it.timeline_, it.logged_.observations, it.context_matches_,
                    it.progress_before_hang_, it.end_position_, it.launches_);
  }
  static auto Of(MaybeConst<Progress> auto& it) { return std::tie(it.process_id, it.line_ref); }
  static auto Of(MaybeConst<ErrorGroups> auto& it) { return std::tie(it.all_, it.dropped_any_); }
  static auto Of(MaybeConst<ErrorGroup> auto& it) {
    return std::tie(it.event, it.hits, it.key, it.context, it.count, it.streak, it.first_position, it.last_position,
                    it.first_time, it.last_time);
  }
  static auto Of(MaybeConst<Hit> auto& it) {
    return std::tie(it.rule, it.on_frame, it.index, it.begin, it.end, it.captures);
  }
  static auto Of(MaybeConst<ContextMatch> auto& it) { return std::tie(it.first, it.last, it.line, it.captures); }

  static auto Of(MaybeConst<ProcessTable> auto& it) {
    return std::tie(it.activities_, it.clocks_, it.ranks_by_identity_, it.success_time_);
  }
  static auto Of(MaybeConst<ProcessActivity> auto& it) {
    return std::tie(it.process_id, it.first, it.ready, it.last, it.troubles);
  }
  static auto Of(MaybeConst<ProcessActivity::Trouble> auto& it) { return std::tie(it.key, it.line_ref); }
  static auto Of(MaybeConst<LineRef> auto& it) { return std::tie(it.line, it.position, it.time, it.timed, it.text); }
  static auto Of(MaybeConst<HostClock> auto& it) { return std::tie(it.host, it.container, it.latest, it.sync_points); }
  static auto Of(MaybeConst<HostClock::SyncPoint> auto& it) {
    return std::tie(it.form, it.text, it.position, it.time, it.recurs);
  }

  static auto Of(MaybeConst<Event> auto& it) {
    return std::tie(it.kind, it.level, it.process_id, it.time, it.position, it.chain, it.repeats, it.tagged, it.loose,
                    it.mention, it.introduces, it.beside_fallback, it.lines, it.frames);
  }
  static auto Of(MaybeConst<EventLine> auto& it) { return std::tie(it.number, it.text); }
  static auto Of(MaybeConst<Frame> auto& it) { return std::tie(it.line, it.text); }
  static auto Of(MaybeConst<ProcessId> auto& it) {
    return std::tie(it.host, it.container, it.process, it.pid, it.rank, it.device);
  }

  static auto Of(MaybeConst<Timeline> auto& it) { return std::tie(it.spans_, it.shutdowns_); }
  static auto Of(MaybeConst<Timeline::Span> auto& it) { return std::tie(it.first, it.last); }
  static auto Of(MaybeConst<FactCollector> auto& it) { return std::tie(it.everywhere_, it.commands_, it.launches_); }
  static auto Of(MaybeConst<FactCollector::Command> auto& it) { return std::tie(it.position, it.observations); }
  static auto Of(MaybeConst<LaunchExcerpts> auto& it) { return std::tie(it.excerpts_); }
  static auto Of(MaybeConst<LaunchExcerpt> auto& it) { return std::tie(it.text, it.line, it.position); }
  static auto Of(MaybeConst<Observations> auto& it) { return std::tie(it.facts, it.settings); }
  static auto Of(MaybeConst<ObservationTable> auto& it) { return std::tie(it.by_name_); }
  static auto Of(MaybeConst<Observation> auto& it) { return std::tie(it.value, it.priority, it.position, it.line); }

  // What a scan guarantees and judging relies on, beyond the types.
  static bool IsSound(const auto& /*unused*/) { return true; }
  static bool IsSound(const ScannedSource& source) { return !source.runs.empty(); }
  static bool IsSound(const Event& event) { return !event.lines.empty(); }
  static bool IsSound(const Observation& observation) { return observation.value == ValidUtf8(observation.value); }
  static bool IsSound(const ObservationTable& table) {
    return std::ranges::none_of(table.by_name_, [](const auto& entry) { return entry.second.empty(); });
  }
  static bool IsSound(const ErrorGroup& error_group) {
    return std::ranges::all_of(error_group.hits, [&](const Hit& hit) {
      const auto lies_in = [&](const auto& parts) {
        return hit.index < parts.size() && hit.begin <= hit.end && hit.end <= parts[hit.index].text.size();
      };
      return hit.on_frame ? lies_in(error_group.event.frames) : lies_in(error_group.event.lines);
    });
  }
};

}  // namespace inferdiag::core
