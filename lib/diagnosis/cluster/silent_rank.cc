#include "diagnosis/cluster/silent_rank.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/limits.h"
#include "base/lists.h"
#include "diagnosis/findings/evidence.h"
#include "scan/outside_evidence.h"

namespace inferdiag::core {
namespace {

// The first line in which the process reports a lost peer, or null.
const TimelineEntry* WaitOf(const ProcessTimeline& timeline) {
  const auto wait = std::ranges::find_if(timeline.entries, [](const TimelineEntry& entry) {
    return entry.failure != nullptr && entry.failure->lost_peer;
  });
  return wait == timeline.entries.end() ? nullptr : &*wait;
}

// A post holds only excerpts, and Ray prints one line for all the ranks that repeat the line.
bool MayHideRanks(const RunContext& run_context) {
  const auto is_folded = [](const ErrorGroup& it) { return it.event.repeats > 1; };
  return run_context.source->post || run_context.run->process_table().is_full() ||
         std::ranges::any_of(run_context.run->error_groups(), is_folded);
}

// Counts the waiters that are peers of a process. A peer would have reported the same wait, which a launcher or a front
// end would not. Two processes are peers if both have a rank, or if their names differ only in numbers. Processes
// without a name are peers if their files are named alike, or if they are engines on different hosts.
class PeerCounter {
 public:
  static constexpr size_t kEnough = 2;

  void Add(const MergedProcess& waiter) {
    const ProcessId& id = waiter.process_id;
    if (id.rank) with_rank_.push_back(&waiter);
    if (!id.process.empty()) return by_name_[NameKey(id)].push_back(&waiter);
    by_owner_[MaskNumbers(waiter.source_info().owner)].push_back(&waiter);
    // The limit keeps Count() from stepping over many waiters on the host of its own process.
    const std::string& host = waiter.run_context().host;
    if (!host.empty() && ++count_by_host_[host] <= kEnough) with_host_.push_back(&waiter);
  }

  // Stops at kEnough.
  size_t Count(const MergedProcess& process) {
    const ProcessId& id = process.process_id;
    const RunContext& run_context = process.run_context();
    if (run_context.source->post || !run_context.source->has_log) return 0;
    List peers;
    const auto add = [&](const List& waiters, auto is_peer) {
      for (auto waiter = waiters.begin(); waiter != waiters.end() && peers.size() < kEnough; ++waiter) {
        if (is_peer(**waiter)) AddOnce(*waiter, peers);
      }
    };
    const auto always = [](const MergedProcess& /*waiter*/) { return true; };
    const auto has_other_owner = [&](const MergedProcess& waiter) {
      return waiter.source_info().owner != process.source_info().owner;
    };
    const auto is_on_other_host = [&](const MergedProcess& waiter) {
      return has_other_owner(waiter) && waiter.run_context().host != run_context.host;
    };
    if (id.rank) add(with_rank_, always);
    if (!id.process.empty()) {
      add(by_name_[NameKey(id)], always);
    } else {
      add(by_owner_[MaskNumbers(process.source_info().owner)], has_other_owner);
      if (!run_context.host.empty() && run_context.source->has_milestones) add(with_host_, is_on_other_host);
    }
    return peers.size();
  }

 private:
  using List = std::vector<const MergedProcess*>;

  static std::pair<std::string, bool> NameKey(const ProcessId& id) {
    return {MaskNumbers(id.process), id.device.has_value()};
  }

  List with_rank_;
  std::map<std::pair<std::string, bool>, List> by_name_;
  NameMap<List> by_owner_;
  List with_host_;
  NameMap<size_t> count_by_host_;
};

// The waiters, indexed so that a process need not be compared with every waiter.
class Waiters {
 public:
  void Add(const MergedProcess& waiter, const TimelineEntry& wait) {
    owners_.insert(waiter.source_info().owner);
    ranks_.insert(RankKey(waiter));
    int64_t& first = first_position_.try_emplace(wait.run_context, INT64_MAX).first->second;
    first = std::min(first, wait.line_ref->position);
    if (wait.seconds && wait.line_ref->timed) times_.emplace(*wait.seconds, wait.run_context);
  }

  // Whether the process is only a waiter under another name, or the lines without a prefix in a waiter's file.
  bool Include(const MergedProcess& process) const {
    if (process.process_id.rank) return ranks_.contains(RankKey(process));
    return process.process_id.process.empty() && owners_.contains(process.source_info().owner);
  }

  // Whether a waiter reported before this line: by position in the same run, and by the clock in any other run.
  bool ReportedBefore(const TimelineEntry& line) const {
    // Corrected clocks are not exact, so a closed connection may seem to come before the death that closed it.
    constexpr double kSlackSeconds = 2;
    const auto own = first_position_.find(line.run_context);
    if (own != first_position_.end() && own->second < line.line_ref->position) return true;
    const auto other = std::ranges::find_if(times_, [&](const auto& it) { return it.second != line.run_context; });
    return other != times_.end() && line.seconds && *line.seconds > other->first + kSlackSeconds;
  }

 private:
  using Rank = std::tuple<std::optional<int64_t>, std::string_view, std::string_view>;

  static Rank RankKey(const MergedProcess& it) {
    return {it.process_id.rank, it.source_info().owner, it.process_id.host};
  }

  std::set<std::string_view> owners_;
  std::set<Rank> ranks_;
  std::map<const RunContext*, int64_t> first_position_;
  std::multimap<double, const RunContext*> times_;
};

// Whether the silent processes are one process, or are all on one node that has no waiter.
bool AreOneRankOrNode(std::span<ProcessTimeline* const> silent, std::span<const ProcessTimeline* const> waiters) {
  const MergedProcess& first = silent.front()->process;
  const auto is_on_same_node = [&](const ProcessTimeline* it) {
    return first.process_id.host.empty() ? it->process.source_info().owner == first.source_info().owner
                                         : it->process.process_id.host == first.process_id.host;
  };
  return silent.size() == 1 ||
         (std::ranges::all_of(silent, is_on_same_node) && std::ranges::none_of(waiters, is_on_same_node));
}

}  // namespace

std::vector<ProcessTimeline*> FindSilentRank(std::span<ProcessTimeline> timelines) {
  std::vector<const ProcessTimeline*> waiting;
  Waiters waiters;
  PeerCounter peer_counter;
  for (const ProcessTimeline& timeline : timelines) {
    const TimelineEntry* wait = WaitOf(timeline);
    if (wait == nullptr) continue;
    if (MayHideRanks(*wait->run_context)) return {};
    waiting.push_back(&timeline);
    waiters.Add(timeline.process, *wait);
    peer_counter.Add(timeline.process);
  }

  std::vector<ProcessTimeline*> silent;
  size_t most_peers = 0;
  for (ProcessTimeline& timeline : timelines) {
    if (WaitOf(timeline) != nullptr || waiters.Include(timeline.process)) continue;
    const size_t peers = peer_counter.Count(timeline.process);
    if (peers == 0 || waiters.ReportedBefore(timeline.entries.back())) continue;
    silent.push_back(&timeline);
    most_peers = std::max(most_peers, peers);
  }
  if (silent.empty() || !AreOneRankOrNode(silent, waiting)) return {};
  // The first rank that gives up stops the others. So in a group of more than two ranks, one waiter proves nothing.
  const RunContext& run_context = silent.front()->process.run_context();
  const int64_t group = ParseInteger(run_context.setup.Fact("tensor_parallel").value_or("")).value_or(0);
  const bool same_file = waiting.front()->process.run_context().source == run_context.source;
  return most_peers == 1 && group > 2 && same_file ? std::vector<ProcessTimeline*>() : silent;
}

std::vector<Process> MissingNodes(std::span<const ScannedSource* const> sources) {
  std::set<std::string_view> done;
  for (const ScannedSource* source : sources) {
    if (source->has_text) done.insert(source->node());
  }
  std::vector<Process> nodes;
  for (const ScannedSource* source : sources) {
    if (source->missing.empty() || !done.insert(source->node()).second) continue;
    const Evidence evidence{.text = ValidUtf8(LineOfMissingLogs(source->node(), source->missing))};
    nodes.push_back({WithValidUtf8({.host = source->node()}),
                     Process::Part::kFellSilent,
                     {{.kind = Process::Moment::Kind::kLastLine, .evidence = evidence}}});
    if (nodes.size() == limits::kFindingsPerList) break;
  }
  return nodes;
}

}  // namespace inferdiag::core
