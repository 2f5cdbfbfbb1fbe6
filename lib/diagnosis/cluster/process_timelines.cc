#include "diagnosis/cluster/process_timelines.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>
#include <tuple>

#include "diagnosis/cluster/silent_rank.h"
#include "diagnosis/findings/findings.h"

namespace inferdiag::core {
namespace {

using MomentKind = Process::Moment::Kind;
using Part = Process::Part;
using Failures = std::multimap<std::pair<const RunContext*, uint64_t>, const Candidate*>;

constexpr size_t kMostProcesses = 64;
constexpr size_t kMostFailuresEach = 4;
constexpr double kNever = std::numeric_limits<double>::infinity();

bool Printed(const Member::Voice& voice, const Candidate& candidate) {
  return voice.run_context == candidate.run_context && voice.activity->IsNamed(candidate.event().process_id);
}

bool IsEffect(const Candidate& candidate, const Candidate& root) {
  return candidate.lost_peer || candidate.IsSymptom() || root.rule->Explains(*candidate.rule);
}

void AddFailures(const Member::Voice& voice, const Failures& failures, const Incident& incident,
                 std::vector<Cast::Step>& steps) {
  for (const ProcessActivity::Trouble& trouble : voice.activity->troubles) {
    const auto [first, last] = failures.equal_range({voice.run_context, trouble.key});
    if (first == last) continue;
    const Candidate& root = *incident.root();
    const Candidate* failure = first->second->error_group == root.error_group ? &root : first->second;
    MomentKind kind = IsEffect(*failure, root) ? MomentKind::kConsequence : MomentKind::kFailure;
    if (failure == &root && Printed(voice, root)) kind = MomentKind::kRootCause;
    steps.push_back(
        {.kind = kind, .run_context = voice.run_context, .line_ref = &trouble.line_ref, .failure = failure});
  }
}

std::vector<Cast::Step> StepsOf(const Member& member, const Failures& failures, const Incident& incident) {
  std::vector<Cast::Step> all;
  for (const Member::Voice& voice : member.voices) {
    const size_t from = all.size();
    const ProcessActivity& activity = *voice.activity;
    all.push_back({MomentKind::kFirstLine, voice.run_context, &activity.first});
    if (activity.ready.position != 0) all.push_back({MomentKind::kReady, voice.run_context, &activity.ready});
    AddFailures(voice, failures, incident, all);
    all.push_back({MomentKind::kLastLine, voice.run_context, &activity.last});
    for (Cast::Step& step : std::span(all).subspan(from)) {
      step.seconds = incident.clock().SecondsOf(*voice.run_context, activity.process_id, step.line_ref->time);
    }
  }
  // A file with no times is mostly standard error, where a process says its last words.
  const bool one_file = std::ranges::count(all, &member.run_context(), &Cast::Step::run_context) == std::ssize(all);
  std::ranges::stable_sort(all, {}, [&](const Cast::Step& step) {
    return std::tuple(one_file ? 0 : step.seconds.value_or(kNever), step.line_ref->position, step.kind);
  });
  const auto is_end = [](const Cast::Step& step) {
    return step.kind == MomentKind::kFirstLine || step.kind == MomentKind::kLastLine;
  };
  std::vector<Cast::Step> steps = {*std::ranges::find(all, MomentKind::kFirstLine, &Cast::Step::kind)};
  std::ranges::remove_copy_if(all, std::back_inserter(steps), is_end);
  steps.push_back(*std::ranges::find(all.rbegin(), all.rend(), MomentKind::kLastLine, &Cast::Step::kind));
  return steps;
}

Part PartOf(const Cast::Actor& actor, const Candidate& root) {
  const auto printed_root = [&](const Member::Voice& voice) { return Printed(voice, root); };
  if (std::ranges::any_of(actor.member.voices, printed_root))
    return root.lost_peer ? Part::kLostPeer : Part::kFailedFirst;
  bool lost_peer = false;
  Part part = Part::kUnaffected;
  for (const Cast::Step& step : actor.steps) {
    if (step.failure == nullptr) continue;
    const Candidate& failure = *step.failure;
    lost_peer = lost_peer || failure.lost_peer;
    // An error that no rule names, once the peer is gone, is more likely an effect than a failure of its own.
    const bool own = step.kind == MomentKind::kFailure && failure.priority <= Priority::kLastResort;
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
  for (const Candidate& candidate : incident.candidates()) {
    if (candidate.disposition == Disposition::kFailure &&
        (candidate.priority < Priority::kFragment || &candidate == incident.root())) {
      failures.emplace(std::pair(candidate.run_context, candidate.error_group->key), &candidate);
    }
  }
  for (Member& member : MembersIn(incident.run_contexts())) {
    std::vector<Step> steps = StepsOf(member, failures, incident);
    Actor actor{std::move(member), std::move(steps)};
    if (incident.root() != nullptr) actor.part = PartOf(actor, *incident.root());
    if (actor.part == Part::kUnaffected && actor.member.run_context().source_info->allowed_rules) continue;
    for (const Step& step : actor.steps) start_ = std::min(start_, step.seconds.value_or(kNever));
    actors_.push_back(std::move(actor));
  }
}

ProcessId Cast::ProcessIdOf(const Candidate& candidate) const {
  const auto printed_it = [&](const Member::Voice& voice) { return Printed(voice, candidate); };
  const auto actor =
      std::ranges::find_if(actors_, [&](const Actor& it) { return std::ranges::any_of(it.member.voices, printed_it); });
  return Presentable(actor == actors_.end() ? candidate.run_context->source_info->process_id
                                            : actor->member.process_id);
}

std::optional<Process> Cast::FindSilent(const Rule& waits) {
  if (incident_.root() == nullptr || !waits.Explains(*incident_.root()->rule)) return std::nullopt;
  const std::vector<Actor*> silent = SilentAmong(actors_);
  if (silent.empty()) return std::nullopt;
  for (Actor* actor : silent) actor->part = Part::kFellSilent;
  Process common = ProcessOf(*silent.front());
  if (silent.size() > 1) {
    const auto has_its_rank = [&](const Actor* actor) {
      return actor->member.process_id.rank == common.process_id.rank;
    };
    common.process_id = {.host = common.process_id.host,
                         .container = common.process_id.container,
                         .rank = std::ranges::all_of(silent, has_its_rank) ? common.process_id.rank : std::nullopt};
  }
  return common;
}

std::vector<Process> Cast::Processes() const {
  std::vector<const Actor*> order;
  order.reserve(actors_.size());
  for (const Actor& actor : actors_) order.push_back(&actor);
  std::ranges::stable_sort(order, {}, [](const Actor* actor) {
    const ProcessId& process_id = actor->member.process_id;
    return std::tuple(actor->part, TimeOfFailure(*actor), !process_id.rank, process_id.rank);
  });
  order.resize(std::min(order.size(), kMostProcesses));
  std::vector<Process> processes;
  processes.reserve(order.size());
  for (const Actor* actor : order) processes.push_back(ProcessOf(*actor));
  return processes;
}

Process Cast::ProcessOf(const Actor& actor) const {
  constexpr double kMicroseconds = 1e6;
  Process process{Presentable(actor.member.process_id), actor.part};
  size_t failures = 0;
  for (const Step& step : actor.steps) {
    if (step.failure != nullptr && ++failures > kMostFailuresEach && step.kind != MomentKind::kRootCause) continue;
    const LineRef& line_ref = *step.line_ref;
    Process::Moment& moment = process.moments.emplace_back(
        Process::Moment{.kind = step.kind,
                        .time = line_ref.timed ? ValidUtf8(line_ref.time) : "",
                        .evidence = EvidenceOf(step.run_context->source->name, {line_ref.line, line_ref.text.str()})});
    if (step.seconds) moment.seconds = std::round((*step.seconds - start_) * kMicroseconds) / kMicroseconds;
  }
  return process;
}

}  // namespace inferdiag::core
