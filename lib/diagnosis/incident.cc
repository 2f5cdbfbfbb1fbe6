#include "diagnosis/incident.h"

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

#include "diagnosis/ranking/ranking.h"
#include "diagnosis/ranking/rule_choice.h"

namespace inferdiag::core {
namespace {

// Greater for a run that got further.
auto ProgressKey(const RunContext& run_context) {
  const Timeline& timeline = run_context.run->timeline();
  return std::tuple(timeline.LastSuccess() != 0, timeline.Reached(Milestone::Kind::kStart),
                    run_context.source->has_milestones, run_context.source->has_text);
}

// Calls `take` once for each run, with the candidates of that run.
void ForEachRunIn(std::span<Candidate> candidates, absl::FunctionRef<void(std::span<Candidate>)> take) {
  for (auto first = candidates.begin(); first != candidates.end();) {
    const auto last = std::find_if(first, candidates.end(),
                                   [&](const Candidate& it) { return it.run_context != first->run_context; });
    take({first, last});
    first = last;
  }
}

// An auxiliary log, such as raylet.out, has errors of its own all day, so only a few rules count in it. Those rules
// count at a low level too, because the daemon does not see a dead worker as an error:
//
//   [2025-03-02 09:00:00,000 E 8 8] (raylet) exporter.cc:1: Export failed                       <- irrelevant
//   [2025-03-02 10:01:00,000 I 8 8] (raylet) node_manager.cc:1: 1 Workers ... killed ... (OOM)  <- failure
void JudgeInAuxiliaryLog(Candidate& candidate, const std::vector<std::string>& allowed_rules) {
  const bool names_cause = candidate.rule->role == Role::kCause;
  const bool counts = std::ranges::count(allowed_rules, candidate.rule->id) > 0 &&
                      (names_cause || candidate.event().level >= Level::kWarning);
  candidate.disposition = Disposition::kFailure;
  if (!counts) candidate.SetExcused(Disposition::kIrrelevant, Excuse::kInAuxiliaryLog);
  candidate.priority = names_cause ? Priority::kLastResort : Priority::kFragment;
}

}  // namespace

Incident::Incident(std::span<const ScannedSource* const> given, const Catalog& catalog) {
  // The earlier source wins a tie, and an engine's own log says more than a description of its pod.
  std::vector<const ScannedSource*> sources(given.begin(), given.end());
  std::stable_partition(sources.begin(), sources.end(),
                        [](const ScannedSource* source) { return source->has_milestones; });
  MakeRunContexts(sources, catalog);
  for (const std::vector<RunContext>& runs : runs_) {
    ChooseRun(runs, catalog);
    if (run_context_ == nullptr || ProgressKey(runs.back()) > ProgressKey(*run_context_)) run_context_ = &runs.back();
  }
  clocks_ = ClockSkews(run_contexts_);
  if (run_contexts_.size() > 1) {
    for (Candidate& candidate : candidates_)
      candidate.skew = clocks_.SkewOf(*candidate.run_context, candidate.event().process_id);
    ExcuseErrorsBeforeSuccess();
    for (Candidate& candidate : candidates_) {
      if (const auto& allowed_rules = candidate.run_context->source_info->allowed_rules)
        JudgeInAuxiliaryLog(candidate, *allowed_rules);
    }
    SetAsideOldSources();
  }
  root_ = RootCause(candidates_);
  if (root_ != nullptr) run_context_ = root_->run_context;
  run_context_->FullSetup();
}

void Incident::MakeRunContexts(std::span<const ScannedSource* const> sources, const Catalog& catalog) {
  const auto is_log = [](const ScannedSource* source) { return source->has_log && !source->post; };
  const ptrdiff_t logs = std::ranges::count_if(sources, is_log);
  for (const ScannedSource* source : sources) {
    const SourceInfo& source_info = source_infos_.emplace_back(SourceInfoOf(*source, catalog));
    std::vector<RunContext>& runs = runs_.emplace_back();
    for (const Run& run : source->runs) {
      runs.push_back({.source = source,
                      .run = &run,
                      .source_info = &source_info,
                      .host = HostOf(run, source_info),
                      .has_other_log = logs > (is_log(source) ? 1 : 0),
                      .own_setup = source->facts.SetupAt(run.TroublePosition(), run.logged(), source->name)});
    }
    if (sources.size() == 1) return;
    // A worker's file does not name the engine or its version, but the file next to it does.
    Setup& setup_of_owner = setup_by_owner_[source_info.owner];
    setup_of_owner.Borrow(runs.back().own_setup);
    setup_of_all_.Borrow(runs.back().own_setup);
    // If a source has several runs, nothing tells which run the other sources describe.
    if (runs.size() == 1) runs.back().shared = {&setup_of_owner, &setup_of_all_};
  }
}

// A log is about its last failed run, and a post (text that a person wrote) is about its first. An error that is only
// mentioned never replaces an earlier choice. If no run failed, the last run is chosen.
void Incident::ChooseRun(std::span<const RunContext> runs, const Catalog& catalog) {
  std::vector<Candidate> chosen;
  std::optional<Candidate> chosen_root;
  for (const RunContext& run_context : runs) {
    std::vector<Candidate> candidates = CandidatesIn(run_context, catalog);
    DecideDispositions(candidates);
    const Candidate* root = RootCause(candidates);
    if (root == nullptr) {
      if (!chosen_root) chosen = std::move(candidates);
      continue;
    }
    const bool mention = root->event().mention;
    if (chosen_root && (mention || (run_context.source->post && !chosen_root->event().mention))) {
      if (!mention) other_runs_.push_back(*root);
      continue;
    }
    if (chosen_root && !chosen_root->event().mention) other_runs_.push_back(*chosen_root);
    chosen_root = *root;
    chosen = std::move(candidates);
  }
  run_contexts_.push_back(chosen_root ? chosen_root->run_context : &runs.back());
  std::ranges::move(chosen, std::back_inserter(candidates_));
}

// Standard error, or a library's own log, does not show that the engine went on to work. Another file may show that:
//
//   job.err: ERROR 03-02 10:00:05 [probe.py:1] A probe failed        <- survived
//   job.out: INFO 03-02 10:00:09 [api.py:1] Application startup complete.
void Incident::ExcuseErrorsBeforeSuccess() {
  using LatestSuccess = std::map<std::string_view, std::optional<double>>;
  LatestSuccess by_owner;
  LatestSuccess by_host;
  for (const RunContext* run_context : run_contexts_) {
    const std::string_view time = run_context->run->process_table().success_time();
    if (time.empty()) continue;
    const std::optional<double> seconds = clocks_.SecondsOf(*run_context, {}, time);
    const SourceInfo& info = *run_context->source_info;
    for (std::optional<double>* latest : {&by_owner[info.owner], &by_host[info.process_id.host]})
      *latest = std::max(*latest, seconds);
  }
  ForEachRunIn(candidates_, [&](std::span<Candidate> candidates) {
    const RunContext& run_context = *candidates.front().run_context;
    if (run_context.run->timeline().LastSuccess() != 0) return;
    std::optional<double> success = by_owner[run_context.source_info->owner];
    // A file without milestones is not an engine's log, so it may belong to any engine on its host.
    if (!run_context.source->has_milestones)
      success = std::max(success, by_host[run_context.source_info->process_id.host]);
    if (!success) return;
    for (Candidate& candidate : candidates) {
      const bool minor = candidate.rule->survivable || candidate.priority == Priority::kLoggedError;
      if (!minor || candidate.disposition != Disposition::kFailure || candidate.event().time.empty()) continue;
      const std::optional<double> last =
          clocks_.SecondsOf(run_context, candidate.event().process_id, candidate.error_group->last_time);
      if (last && *last < *success) candidate.SetExcused(Disposition::kSurvived, Excuse::kEngineWentOnInOtherFile);
    }
    DecideDispositions(candidates);
  });
}

// A rotated log, or the kernel's log, may hold an earlier incident:
//
//   server.log.1: ERROR 02-20 08:00:00 [core.py:1] KeyError: 'x'      <- set aside
//   server.log:   ERROR 03-02 10:00:00 [core.py:1] ValueError: bad shape
void Incident::SetAsideOldSources() {
  const auto seconds_of = [&](const Candidate& candidate) {
    return candidate.disposition == Disposition::kFailure
               ? clocks_.SecondsOf(*candidate.run_context, candidate.event().process_id,
                                   candidate.error_group->last_time)
               : std::nullopt;
  };
  const Candidate* latest = nullptr;
  std::optional<double> end;
  for (const Candidate& candidate : candidates_) {
    if (const std::optional<double> seconds = seconds_of(candidate); seconds > end)
      std::tie(latest, end) = std::pair(&candidate, seconds);
  }
  if (latest == nullptr) return;
  const auto is_recent = [&](const Candidate& candidate) {
    return candidate.disposition == Disposition::kFailure &&
           *end - seconds_of(candidate).value_or(*end) < kZonesApartSeconds;
  };
  std::set<const RunContext*> old;
  ForEachRunIn(candidates_, [&](std::span<Candidate> candidates) {
    const RunContext& run_context = *candidates.front().run_context;
    // If the latest error reports a lost peer, this source may be that peer, with a wrong date.
    const bool may_be_peer = latest->lost_peer && (run_context.host != latest->run_context->host ||
                                                   run_context.source_info->process_id.rank !=
                                                       latest->run_context->source_info->process_id.rank);
    if (may_be_peer || std::ranges::any_of(candidates, is_recent)) return;
    if (const Candidate* root = RootCause(candidates)) {
      other_runs_.push_back(*root);
      old.insert(&run_context);
    }
  });
  std::erase_if(run_contexts_, [&](const RunContext* run_context) { return old.contains(run_context); });
  std::erase_if(candidates_, [&](const Candidate& candidate) { return old.contains(candidate.run_context); });
}

}  // namespace inferdiag::core
