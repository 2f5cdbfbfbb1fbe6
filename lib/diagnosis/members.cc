#include "diagnosis/members.h"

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

bool NamesClash(const Origin& one, const Origin& other) {
  return Clash(one.pid, other.pid) || Clash(one.rank, other.rank) || Clash(one.process, other.process) ||
         Clash(one.container, other.container) || HostsClash(one.host, other.host);
}

// For each owner whose files hold one process only, all that they say of it.
NameMap<std::optional<Origin>> SoleWritersOf(std::span<const Scene* const> scenes) {
  NameMap<std::optional<Origin>> writers;
  for (const Scene* scene : scenes) {
    const Origin& by_path = scene->provenance->origin;
    std::optional<Origin>& writer =
        writers.try_emplace(scene->provenance->owner, Origin{.pid = by_path.pid}).first->second;
    for (const Speaker& speaker : scene->run->roster().speakers()) {
      // Whoever puts a process's name before its lines is another process.
      const bool relayed = !speaker.origin.process.empty() || scenes.size() == 1;
      if (writer && (NamesClash(*writer, speaker.origin) || (relayed && !by_path.pid && !by_path.rank))) writer.reset();
      if (writer) writer->CompleteFrom(speaker.origin);
    }
    if (!writer) continue;
    Origin said;
    const Setup own = scene->OwnSetup();
    for (const auto& [name, value] : own.facts()) {
      if (name.starts_with(kWriterFact)) said.Set(name.substr(kWriterFact.size()), value.observation.value);
    }
    writer->CompleteFrom(said);
  }
  return writers;
}

bool Includes(const Member& member, const Origin& origin, const Scene& scene) {
  const Origin& known = member.origin;
  const Provenance& ours = *member.scene().provenance;
  const Provenance& theirs = *scene.provenance;
  if (known.pid && origin.pid && known.pid != origin.pid) return false;
  if (ours.owner != theirs.owner) {
    // Every container has the same few pids, so only a file that is named after one joins another's process.
    return known.pid && origin.pid && (ours.origin.pid || theirs.origin.pid) && !Clash(known.rank, origin.rank) &&
           ours.origin.host == theirs.origin.host && !HostsClash(known.host, origin.host);
  }
  if (known.container != origin.container || HostsClash(known.host, origin.host)) return false;
  if (known.pid && origin.pid) return true;
  if (origin.rank) return known.rank == origin.rank && !Clash(known.process, origin.process);
  return known.process == origin.process && (!origin.process.empty() || (!known.pid && !known.rank));
}

}  // namespace

std::vector<Member> MembersIn(std::span<const Scene* const> scenes) {
  const NameMap<std::optional<Origin>> sole_writers = SoleWritersOf(scenes);
  std::vector<Member> voices;
  for (const Scene* scene : scenes) {
    const Origin& by_path = scene->provenance->origin;
    const Origin shared = sole_writers.at(scene->provenance->owner).value_or(Origin{.pid = by_path.pid});
    // The lines that a device sends back for a process carry the pids of the device's own system.
    const bool on_device = by_path.pid && by_path.device;
    for (const Speaker& speaker : scene->run->roster().speakers()) {
      if (speaker.first.position == 0) continue;
      voices.push_back({on_device ? by_path : speaker.origin, {{scene, &speaker}}});
      voices.back().origin.CompleteFrom(shared);
    }
  }
  // Those with the most names come first, for the others to join.
  std::ranges::stable_sort(voices, {}, [](const Member& voice) {
    return std::tuple(!voice.origin.pid, !voice.origin.rank, voice.origin.process.empty());
  });
  std::vector<Member> members;
  for (const Member& voice : voices) {
    auto member =
        std::ranges::find_if(members, [&](const Member& it) { return Includes(it, voice.origin, voice.scene()); });
    if (member == members.end()) member = members.emplace(member);
    member->origin.CompleteFrom(voice.origin);
    member->voices.push_back(voice.voices.front());
  }
  for (Member& member : members) {
    for (const Member::Voice& voice : member.voices) {
      member.origin.CompleteFrom(voice.scene->provenance->origin);
      member.origin.CompleteFrom({.host = voice.scene->host});
    }
  }
  return members;
}

}  // namespace inferdiag::core
