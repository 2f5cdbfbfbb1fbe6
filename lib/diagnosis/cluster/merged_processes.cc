#include "diagnosis/cluster/merged_processes.h"

#include <algorithm>
#include <tuple>

namespace inferdiag::core {
namespace {

template <typename Value>
bool Clash(const Value& one, const Value& other) {
  return one != Value() && other != Value() && one != other;
}

// A host may go by its address on one line and by its name on the next.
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

// For each owner whose files hold one process only, all that they say of it.
NameMap<std::optional<ProcessId>> SoleWritersOf(std::span<const RunContext* const> run_contexts) {
  NameMap<std::optional<ProcessId>> writers;
  for (const RunContext* run_context : run_contexts) {
    const ProcessId& by_path = run_context->source_info->process_id;
    std::optional<ProcessId>& writer =
        writers.try_emplace(run_context->source_info->owner, ProcessId{.pid = by_path.pid}).first->second;
    for (const ProcessActivity& activity : run_context->run->process_table().activities()) {
      // Whoever puts a process's name before its lines is another process.
      const bool relayed = !activity.process_id.process.empty() || run_contexts.size() == 1;
      if (writer && (NamesClash(*writer, activity.process_id) || (relayed && !by_path.pid && !by_path.rank)))
        writer.reset();
      if (writer) writer->CompleteFrom(activity.process_id);
    }
    if (!writer) continue;
    ProcessId said;
    const Setup own = run_context->OwnSetup();
    for (const auto& [name, value] : own.facts()) {
      if (name.starts_with(kWriterFact)) said.Set(name.substr(kWriterFact.size()), value.observation.value);
    }
    writer->CompleteFrom(said);
  }
  return writers;
}

bool Includes(const Member& member, const ProcessId& process_id, const RunContext& run_context) {
  const ProcessId& known = member.process_id;
  const SourceInfo& ours = *member.run_context().source_info;
  const SourceInfo& theirs = *run_context.source_info;
  if (known.pid && process_id.pid && known.pid != process_id.pid) return false;
  if (ours.owner != theirs.owner) {
    // Every container has the same few pids, so only a file that is named after one joins another's process.
    return known.pid && process_id.pid && (ours.process_id.pid || theirs.process_id.pid) &&
           !Clash(known.rank, process_id.rank) && ours.process_id.host == theirs.process_id.host &&
           !HostsClash(known.host, process_id.host);
  }
  if (known.container != process_id.container || HostsClash(known.host, process_id.host)) return false;
  if (known.pid && process_id.pid) return true;
  if (process_id.rank) return known.rank == process_id.rank && !Clash(known.process, process_id.process);
  return known.process == process_id.process && (!process_id.process.empty() || (!known.pid && !known.rank));
}

}  // namespace

std::vector<Member> MembersIn(std::span<const RunContext* const> run_contexts) {
  const NameMap<std::optional<ProcessId>> sole_writers = SoleWritersOf(run_contexts);
  std::vector<Member> voices;
  for (const RunContext* run_context : run_contexts) {
    const ProcessId& by_path = run_context->source_info->process_id;
    const ProcessId shared = sole_writers.at(run_context->source_info->owner).value_or(ProcessId{.pid = by_path.pid});
    // The lines that a device sends back for a process carry the pids of the device's own system.
    const bool on_device = by_path.pid && by_path.device;
    for (const ProcessActivity& activity : run_context->run->process_table().activities()) {
      if (activity.first.position == 0) continue;
      voices.push_back({on_device ? by_path : activity.process_id, {{run_context, &activity}}});
      voices.back().process_id.CompleteFrom(shared);
    }
  }
  // Those with the most names come first, for the others to join.
  std::ranges::stable_sort(voices, {}, [](const Member& voice) {
    return std::tuple(!voice.process_id.pid, !voice.process_id.rank, voice.process_id.process.empty());
  });
  std::vector<Member> members;
  for (const Member& voice : voices) {
    auto member = std::ranges::find_if(
        members, [&](const Member& it) { return Includes(it, voice.process_id, voice.run_context()); });
    if (member == members.end()) member = members.emplace(member);
    member->process_id.CompleteFrom(voice.process_id);
    member->voices.push_back(voice.voices.front());
  }
  for (Member& member : members) {
    for (const Member::Voice& voice : member.voices) {
      member.process_id.CompleteFrom(voice.run_context->source_info->process_id);
      member.process_id.CompleteFrom({.host = voice.run_context->host});
    }
  }
  return members;
}

}  // namespace inferdiag::core
