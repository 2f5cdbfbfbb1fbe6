#include "diagnosis/cluster/merged_processes.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace inferdiag::core {
namespace {

// Whether both values are known, and differ.
template <typename Value>
bool Clash(const Value& one, const Value& other) {
  return one != Value() && other != Value() && one != other;
}

// One line may give a host's address and the next line its name. That is not a clash.
bool HostsClash(const std::string& one, const std::string& other) {
  const auto is_address = [](const std::string& it) {
    return it.find_first_not_of("0123456789.") == std::string::npos;
  };
  return Clash(one, other) && is_address(one) == is_address(other);
}

bool NamesClash(const ProcessId& one, const ProcessId& other) {
  return Clash(one.pid, other.pid) || Clash(one.rank, other.rank) || Clash(one.process, other.process) ||
         Clash(one.container, other.container) || HostsClash(one.host, other.host);
}

// For each owner whose files hold only one process, all that the files say about that process.
NameMap<std::optional<ProcessId>> SoleProcessByOwner(std::span<const RunContext* const> run_contexts) {
  NameMap<std::optional<ProcessId>> by_owner;
  for (const RunContext* run_context : run_contexts) {
    const ProcessId& by_path = run_context->source_info->process_id;
    std::optional<ProcessId>& sole =
        by_owner.try_emplace(run_context->source_info->owner, ProcessId{.pid = by_path.pid}).first->second;
    for (const ProcessActivity& activity : run_context->run->process_table().activities()) {
      // A prefix such as "(Worker pid=7)" shows that the file collects the output of other processes.
      const bool collects = !activity.process_id.process.empty() || run_contexts.size() == 1;
      if (sole && (NamesClash(*sole, activity.process_id) || (collects && !by_path.pid && !by_path.rank))) sole.reset();
      if (sole) sole->CompleteFrom(activity.process_id);
    }
    if (!sole) continue;
    ProcessId by_facts;
    for (const auto& [name, value] : run_context->own_setup.facts()) {
      if (name.starts_with(kWriterFact)) by_facts.Set(name.substr(kWriterFact.size()), value.observation.value);
    }
    sole->CompleteFrom(by_facts);
  }
  return by_owner;
}

// Whether `piece`, which has one activity, is more of `process`.
bool IsSameProcess(const MergedProcess& process, const MergedProcess& piece) {
  const ProcessId& known = process.process_id;
  const ProcessId& added = piece.process_id;
  const SourceInfo& ours = process.source_info();
  const SourceInfo& theirs = piece.source_info();
  if (known.pid && added.pid && known.pid != added.pid) return false;
  if (ours.owner != theirs.owner) {
    // Every container has the same few pids. So a pid links two owners only if one file has the pid in its name.
    return known.pid && added.pid && (ours.process_id.pid || theirs.process_id.pid) && !Clash(known.rank, added.rank) &&
           ours.process_id.host == theirs.process_id.host && !HostsClash(known.host, added.host);
  }
  if (known.container != added.container || HostsClash(known.host, added.host)) return false;
  if (known.pid && added.pid) return true;
  if (added.rank) return known.rank == added.rank && !Clash(known.process, added.process);
  return known.process == added.process && (!added.process.empty() || (!known.pid && !known.rank));
}

// Merges pieces into processes. An index finds the few processes for which IsSameProcess() can be true.
class ProcessMerger {
 public:
  // Pieces with a pid must come first, and in each half the pieces with a rank must come first.
  void Add(const MergedProcess& piece) {
    size_t first = processes_.size();
    for (const Key& key : KeysToSearch(piece)) {
      const std::set<size_t>& found = index_[key];
      const auto same = std::ranges::find_if(found, [&](size_t it) { return IsSameProcess(processes_[it], piece); });
      if (same != found.end()) first = std::min(first, *same);
    }
    MergedProcess& process = first == processes_.size() ? processes_.emplace_back() : processes_[first];
    process.process_id.CompleteFrom(piece.process_id);
    process.activities.push_back(piece.activities.front());
    for (Key& key : KeysOf(process)) index_[std::move(key)].insert(first);
  }

  std::vector<MergedProcess> Finish() && { return std::move(processes_); }

 private:
  enum class By { kPid, kRank, kName, kPidInPath, kPidInLines };
  // The numbers are a pid and a rank. The texts are an owner or a host, a container, and a process's name.
  using Key =
      std::tuple<By, std::optional<int64_t>, std::optional<int64_t>, std::string_view, std::string, std::string>;

  static Key InOwner(By by, const MergedProcess& process) {
    const ProcessId& id = process.process_id;
    return {by,
            by == By::kPid ? id.pid : std::nullopt,
            by == By::kRank ? id.rank : std::nullopt,
            process.source_info().owner,
            id.container,
            by == By::kName ? id.process : ""};
  }
  // A key without a rank stands for any rank.
  static Key OnHost(By by, const MergedProcess& process, std::optional<int64_t> rank) {
    return {by, process.process_id.pid, rank, process.source_info().process_id.host, "", ""};
  }

  static std::vector<Key> KeysOf(const MergedProcess& process) {
    const ProcessId& id = process.process_id;
    std::vector<Key> keys;
    if (id.rank) keys.push_back(InOwner(By::kRank, process));
    if (!id.process.empty() || (!id.pid && !id.rank)) keys.push_back(InOwner(By::kName, process));
    if (!id.pid) return keys;
    const By by = process.source_info().process_id.pid ? By::kPidInPath : By::kPidInLines;
    keys.insert(keys.end(), {InOwner(By::kPid, process), OnHost(by, process, id.rank), OnHost(by, process, {})});
    return keys;
  }

  static std::vector<Key> KeysToSearch(const MergedProcess& piece) {
    const ProcessId& id = piece.process_id;
    if (!id.pid) return {InOwner(id.rank ? By::kRank : By::kName, piece)};
    std::vector<Key> keys = {InOwner(By::kPid, piece), OnHost(By::kPidInPath, piece, id.rank)};
    if (piece.source_info().process_id.pid) keys.push_back(OnHost(By::kPidInLines, piece, id.rank));
    return keys;
  }

  std::vector<MergedProcess> processes_;
  std::map<Key, std::set<size_t>> index_;  // Gives places in `processes_`.
};

}  // namespace

std::vector<MergedProcess> MergeProcesses(std::span<const RunContext* const> run_contexts) {
  const NameMap<std::optional<ProcessId>> sole_processes = SoleProcessByOwner(run_contexts);
  std::vector<MergedProcess> pieces;
  for (const RunContext* run_context : run_contexts) {
    const ProcessId& by_path = run_context->source_info->process_id;
    const ProcessId sole = sole_processes.at(run_context->source_info->owner).value_or(ProcessId{.pid = by_path.pid});
    // An Ascend device sends back a log for each host process. The pids in those lines are the device's own.
    const bool on_device = by_path.pid && by_path.device;
    for (const ProcessActivity& activity : run_context->run->process_table().activities()) {
      if (activity.first.position == 0) continue;
      pieces.push_back({on_device ? by_path : activity.process_id, {{run_context, &activity}}});
      pieces.back().process_id.CompleteFrom(sole);
    }
  }
  // The pieces that say most about their process come first, so that the other pieces can join them.
  std::ranges::stable_sort(pieces, {}, [](const MergedProcess& piece) {
    return std::tuple(!piece.process_id.pid, !piece.process_id.rank, piece.process_id.process.empty());
  });
  ProcessMerger merger;
  for (const MergedProcess& piece : pieces) merger.Add(piece);
  std::vector<MergedProcess> processes = std::move(merger).Finish();
  for (MergedProcess& process : processes) {
    for (const ActivityInRun& it : process.activities) {
      process.process_id.CompleteFrom(it.run_context->source_info->process_id);
      process.process_id.CompleteFrom({.host = it.run_context->host});
    }
  }
  return processes;
}

}  // namespace inferdiag::core
