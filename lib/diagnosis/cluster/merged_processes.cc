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
    const ProcessId& by_path = run_context->source_info.process_id;
    std::optional<ProcessId>& sole =
        by_owner.try_emplace(run_context->source_info.owner, ProcessId{.pid = by_path.pid}).first->second;
    for (const ProcessActivity& activity : run_context->run->process_table().activities()) {
      // A prefix such as "(Worker pid=7)" shows that the file collects the output of other processes.
      const bool collects = !activity.process_id.process.empty() || run_contexts.size() == 1;
      if (sole && (NamesClash(*sole, activity.process_id) || (collects && !by_path.pid && !by_path.rank))) sole.reset();
      if (sole) sole->CompleteFrom(activity.process_id);
    }
    if (!sole) continue;
    ProcessId by_facts;
    for (const auto& [name, value] : run_context->setup.facts()) {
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

// Something that two pieces of one process have in common. An index by these keys finds the few processes for which
// IsSameProcess() can be true. A key has either an owner or a host.
struct MergeKey {
  std::optional<int64_t> pid;
  std::optional<int64_t> rank;  // With a host, no rank stands for any rank.
  std::string_view owner;
  std::string container;
  std::string name;
  std::string_view host;
  bool pid_in_path = false;

  auto operator<=>(const MergeKey&) const = default;  // NOLINT(modernize-use-nullptr): a bug in clang-tidy 14.
};

std::vector<MergeKey> KeysOf(const MergedProcess& process) {
  const ProcessId& id = process.process_id;
  const std::string& owner = process.source_info().owner;
  const ProcessId& by_path = process.source_info().process_id;
  std::vector<MergeKey> keys;
  if (id.rank) keys.push_back({.rank = id.rank, .owner = owner, .container = id.container});
  if (!id.process.empty() || (!id.pid && !id.rank))
    keys.push_back({.owner = owner, .container = id.container, .name = id.process});
  if (!id.pid) return keys;
  keys.push_back({.pid = id.pid, .owner = owner, .container = id.container});
  keys.push_back({.pid = id.pid, .rank = id.rank, .host = by_path.host, .pid_in_path = by_path.pid.has_value()});
  keys.push_back({.pid = id.pid, .host = by_path.host, .pid_in_path = by_path.pid.has_value()});
  return keys;
}

std::vector<MergeKey> KeysToSearch(const MergedProcess& piece) {
  const ProcessId& id = piece.process_id;
  const std::string& owner = piece.source_info().owner;
  const ProcessId& by_path = piece.source_info().process_id;
  if (!id.pid) return {{.rank = id.rank, .owner = owner, .container = id.container, .name = id.rank ? "" : id.process}};
  std::vector<MergeKey> keys = {{.pid = id.pid, .owner = owner, .container = id.container},
                                {.pid = id.pid, .rank = id.rank, .host = by_path.host, .pid_in_path = true}};
  if (by_path.pid) keys.push_back({.pid = id.pid, .rank = id.rank, .host = by_path.host, .pid_in_path = false});
  return keys;
}

// Each piece joins the first process that it is part of, or starts a new process.
std::vector<MergedProcess> MergePieces(std::vector<MergedProcess> pieces) {
  // The pieces that say most about their process come first, so that the other pieces can join them.
  std::ranges::stable_sort(pieces, {}, [](const MergedProcess& piece) {
    return std::tuple(!piece.process_id.pid, !piece.process_id.rank, piece.process_id.process.empty());
  });
  std::vector<MergedProcess> processes;
  std::map<MergeKey, std::set<size_t>> index;  // Gives places in `processes`.
  for (const MergedProcess& piece : pieces) {
    size_t first = processes.size();
    for (const MergeKey& key : KeysToSearch(piece)) {
      const std::set<size_t>& found = index[key];
      const auto same = std::ranges::find_if(found, [&](size_t it) { return IsSameProcess(processes[it], piece); });
      if (same != found.end()) first = std::min(first, *same);
    }
    MergedProcess& process = first == processes.size() ? processes.emplace_back() : processes[first];
    process.process_id.CompleteFrom(piece.process_id);
    process.activities.push_back(piece.activities.front());
    for (MergeKey& key : KeysOf(process)) index[std::move(key)].insert(first);
  }
  return processes;
}

}  // namespace

std::vector<MergedProcess> MergeProcesses(std::span<const RunContext* const> run_contexts) {
  const NameMap<std::optional<ProcessId>> sole_processes = SoleProcessByOwner(run_contexts);
  std::vector<MergedProcess> pieces;
  for (const RunContext* run_context : run_contexts) {
    const ProcessId& by_path = run_context->source_info.process_id;
    const ProcessId sole = sole_processes.at(run_context->source_info.owner).value_or(ProcessId{.pid = by_path.pid});
    // An Ascend device sends back a log for each host process. The pids in those lines are the device's own.
    const bool on_device = by_path.pid && by_path.device;
    for (const ProcessActivity& activity : run_context->run->process_table().activities()) {
      if (activity.first.position == 0) continue;
      pieces.push_back({on_device ? by_path : activity.process_id, {{run_context, &activity}}});
      pieces.back().process_id.CompleteFrom(sole);
    }
  }
  std::vector<MergedProcess> processes = MergePieces(std::move(pieces));
  for (MergedProcess& process : processes) {
    for (const ActivityInRun& it : process.activities) {
      process.process_id.CompleteFrom(it.run_context->source_info.process_id);
      process.process_id.CompleteFrom({.host = it.run_context->host});
    }
  }
  return processes;
}

}  // namespace inferdiag::core
