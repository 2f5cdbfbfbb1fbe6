#include "diagnosis/cast.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>
#include <tuple>

#include "diagnosis/findings.h"
#include "diagnosis/silence.h"

namespace inferdiag::core {
namespace {

using MomentKind = Process::Moment::Kind;
using Part = Process::Part;
using Failures = std::multimap<std::pair<const Scene*, uint64_t>, const Suspect*>;

constexpr size_t kMostProcesses = 64;
constexpr size_t kMostFailuresEach = 4;
constexpr double kNever = std::numeric_limits<double>::infinity();

bool Printed(const Member::Voice& voice, const Suspect& suspect) {
  return voice.scene == suspect.scene && voice.speaker->IsNamed(suspect.event().origin);
}

bool IsEffect(const Suspect& suspect, const Suspect& root) {
  return suspect.lost_peer || suspect.IsSymptom() || root.rule->Explains(*suspect.rule);
}

void AddFailures(const Member::Voice& voice, const Failures& failures, const Incident& incident,
                 std::vector<Cast::Step>& steps) {
  for (const Speaker::Trouble& trouble : voice.speaker->troubles) {
    const auto [first, last] = failures.equal_range({voice.scene, trouble.key});
    if (first == last) continue;
    const Suspect& root = *incident.root();
    const Suspect* failure = first->second->sighting == root.sighting ? &root : first->second;
    MomentKind kind = IsEffect(*failure, root) ? MomentKind::kConsequence : MomentKind::kFailure;
    if (failure == &root && Printed(voice, root)) kind = MomentKind::kRootCause;
    steps.push_back({.kind = kind, .scene = voice.scene, .mark = &trouble.mark, .failure = failure});
  }
}

std::vector<Cast::Step> StepsOf(const Member& member, const Failures& failures, const Incident& incident) {
  std::vector<Cast::Step> all;
  for (const Member::Voice& voice : member.voices) {
    const size_t from = all.size();
    const Speaker& speaker = *voice.speaker;
    all.push_back({MomentKind::kFirstLine, voice.scene, &speaker.first});
    if (speaker.ready.position != 0) all.push_back({MomentKind::kReady, voice.scene, &speaker.ready});
    AddFailures(voice, failures, incident, all);
    all.push_back({MomentKind::kLastLine, voice.scene, &speaker.last});
    for (Cast::Step& step : std::span(all).subspan(from)) {
      step.seconds = incident.clock().SecondsOf(*voice.scene, speaker.origin, step.mark->time);
    }
  }
  // A file with no times is mostly standard error, where a process says its last words.
  const bool one_file = std::ranges::count(all, &member.scene(), &Cast::Step::scene) == std::ssize(all);
  std::ranges::stable_sort(all, {}, [&](const Cast::Step& step) {
    return std::tuple(one_file ? 0 : step.seconds.value_or(kNever), step.mark->position, step.kind);
  });
  const auto is_end = [](const Cast::Step& step) {
    return step.kind == MomentKind::kFirstLine || step.kind == MomentKind::kLastLine;
  };
  std::vector<Cast::Step> steps = {*std::ranges::find(all, MomentKind::kFirstLine, &Cast::Step::kind)};
  std::ranges::remove_copy_if(all, std::back_inserter(steps), is_end);
  steps.push_back(*std::ranges::find(all.rbegin(), all.rend(), MomentKind::kLastLine, &Cast::Step::kind));
  return steps;
}

Part PartOf(const Cast::Actor& actor, const Suspect& root) {
  const auto printed_root = [&](const Member::Voice& voice) { return Printed(voice, root); };
  if (std::ranges::any_of(actor.member.voices, printed_root))
    return root.lost_peer ? Part::kLostPeer : Part::kFailedFirst;
  bool lost_peer = false;
  Part part = Part::kUnaffected;
  for (const Cast::Step& step : actor.steps) {
    if (step.failure == nullptr) continue;
    const Suspect& failure = *step.failure;
    lost_peer = lost_peer || failure.lost_peer;
    // An error that no rule names, once the peer is gone, is more likely an effect than a failure of its own.
    const bool own = step.kind == MomentKind::kFailure && failure.standing <= Standing::kLastResort;
    if (own && (!lost_peer || failure.rule->role == Role::kCause)) return Part::kFailed;
    const bool follows = lost_peer || (step.kind == MomentKind::kConsequence && !root.lost_peer && !root.IsSymptom());
    part = std::max(part == Part::kUnaffected ? Part::kFailed : part, follows ? Part::kLostPeer : Part::kFailed);
  }
  return part;
}

double TimeOfFailure(const Cast::Actor& actor) {
  const auto failed = std::ranges::find_if(actor.steps, [](const Cast::Step& step) { return step.failure != nullptr; });
  return failed == actor.steps.end() ? kNever : failed->seconds.value_or(kNever);
}

}  // namespace

Cast::Cast(const Incident& incident) : incident_(incident), start_(kNever) {
  Failures failures;
  for (const Suspect& suspect : incident.suspects()) {
    if (suspect.fate == Fate::kFailure && (suspect.standing < Standing::kFragment || &suspect == incident.root())) {
      failures.emplace(std::pair(suspect.scene, suspect.sighting->key), &suspect);
    }
  }
  for (Member& member : MembersIn(incident.scenes())) {
    std::vector<Step> steps = StepsOf(member, failures, incident);
    Actor actor{std::move(member), std::move(steps)};
    if (incident.root() != nullptr) actor.part = PartOf(actor, *incident.root());
    if (actor.part == Part::kUnaffected && actor.member.scene().provenance->heeded) continue;
    for (const Step& step : actor.steps) start_ = std::min(start_, step.seconds.value_or(kNever));
    actors_.push_back(std::move(actor));
  }
}

Origin Cast::OriginOf(const Suspect& suspect) const {
  const auto printed_it = [&](const Member::Voice& voice) { return Printed(voice, suspect); };
  const auto actor =
      std::ranges::find_if(actors_, [&](const Actor& it) { return std::ranges::any_of(it.member.voices, printed_it); });
  return Presentable(actor == actors_.end() ? suspect.scene->provenance->origin : actor->member.origin);
}

std::optional<Process> Cast::FindSilent(const Rule& waits) {
  if (incident_.root() == nullptr || !waits.Explains(*incident_.root()->rule)) return std::nullopt;
  const std::vector<Actor*> silent = SilentAmong(actors_);
  if (silent.empty()) return std::nullopt;
  for (Actor* actor : silent) actor->part = Part::kFellSilent;
  Process common = ProcessOf(*silent.front());
  if (silent.size() > 1) {
    const auto has_its_rank = [&](const Actor* actor) { return actor->member.origin.rank == common.origin.rank; };
    common.origin = {.host = common.origin.host,
                     .container = common.origin.container,
                     .rank = std::ranges::all_of(silent, has_its_rank) ? common.origin.rank : std::nullopt};
  }
  return common;
}

std::vector<Process> Cast::Processes() const {
  std::vector<const Actor*> order;
  order.reserve(actors_.size());
  for (const Actor& actor : actors_) order.push_back(&actor);
  std::ranges::stable_sort(order, {}, [](const Actor* actor) {
    const Origin& origin = actor->member.origin;
    return std::tuple(actor->part, TimeOfFailure(*actor), !origin.rank, origin.rank);
  });
  order.resize(std::min(order.size(), kMostProcesses));
  std::vector<Process> processes;
  processes.reserve(order.size());
  for (const Actor* actor : order) processes.push_back(ProcessOf(*actor));
  return processes;
}

Process Cast::ProcessOf(const Actor& actor) const {
  constexpr double kMicroseconds = 1e6;
  Process process{Presentable(actor.member.origin), actor.part};
  size_t failures = 0;
  for (const Step& step : actor.steps) {
    if (step.failure != nullptr && ++failures > kMostFailuresEach && step.kind != MomentKind::kRootCause) continue;
    const Mark& mark = *step.mark;
    Process::Moment& moment = process.moments.emplace_back(
        Process::Moment{.kind = step.kind,
                        .time = mark.timed ? ValidUtf8(mark.time) : "",
                        .evidence = EvidenceOf(step.scene->source->name, {mark.line, mark.text.str()})});
    if (step.seconds) moment.seconds = std::round((*step.seconds - start_) * kMicroseconds) / kMicroseconds;
  }
  return process;
}

}  // namespace inferdiag::core
