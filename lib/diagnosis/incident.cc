#include "diagnosis/incident.h"

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <tuple>

#include "diagnosis/ranking/disposition.h"
#include "diagnosis/ranking/ranking.h"

namespace inferdiag::core {
namespace {

auto AdvanceOf(const RunContext& run_context) {
  const Timeline& timeline = run_context.run->timeline();
  return std::tuple(timeline.LastSuccess() != 0, timeline.Reached(Milestone::Kind::kStart),
                    run_context.source->has_milestones, run_context.source->has_text);
}

// Calls `take` with the suspects of each scene.
void ForEachRunContext(std::span<Candidate> candidates, absl::FunctionRef<void(std::span<Candidate>)> take) {
  for (auto first = candidates.begin(); first != candidates.end();) {
    const auto last = std::find_if(first, candidates.end(),
                                   [&](const Candidate& it) { return it.run_context != first->run_context; });
    take({first, last});
    first = last;
  }
}

// A daemon has troubles of its own all day. What it says of a worker may be all there is, and is seldom an error to it.
void JudgeBystander(Candidate& candidate, const std::vector<std::string>& allowed_rules) {
  const bool names_cause = candidate.rule->role == Role::kCause;
  const bool counts = std::ranges::count(allowed_rules, candidate.rule->id) > 0 &&
                      (names_cause || candidate.event().level >= Level::kWarning);
  candidate.disposition = counts ? Disposition::kFailure : Disposition::kIrrelevant;
  candidate.priority = names_cause ? Priority::kLastResort : Priority::kFragment;
}

}  // namespace

Incident::Incident(std::span<const ScannedSource* const> given, const Catalog& catalog) {
  // Where no clock decides, the earlier source wins, and an engine's own log says more than a description of its pod.
  std::vector<const ScannedSource*> sources(given.begin(), given.end());
  std::stable_partition(sources.begin(), sources.end(),
                        [](const ScannedSource* source) { return source->has_milestones; });
  SetRunContexts(sources, catalog);
  for (const std::vector<RunContext>& runs : runs_) {
    Judge(runs, catalog);
    if (run_context_ == nullptr || AdvanceOf(runs.back()) > AdvanceOf(*run_context_)) run_context_ = &runs.back();
  }
  clock_ = SharedClock(run_contexts_);
  if (run_contexts_.size() > 1) {
    for (Candidate& candidate : candidates_)
      candidate.skew = clock_.SkewOf(*candidate.run_context, candidate.event().process_id);
    ExcuseOutlived();
    for (Candidate& candidate : candidates_) {
      if (const auto& allowed_rules = candidate.run_context->source_info->allowed_rules)
        JudgeBystander(candidate, *allowed_rules);
    }
    SetAsideStaleSources();
  }
  root_ = RootCause(candidates_);
  if (root_ != nullptr) run_context_ = root_->run_context;
}

void Incident::SetRunContexts(std::span<const ScannedSource* const> sources, const Catalog& catalog) {
  Forms forms;
  Setup shared;
  NameMap<Setup> by_owner;
  const auto is_log = [](const ScannedSource* source) { return source->has_log && !source->post; };
  const ptrdiff_t logs = std::ranges::count_if(sources, is_log);
  for (const ScannedSource* source : sources) {
    const SourceInfo& source_info = source_infos_.emplace_back(SourceInfoOf(*source, catalog, forms));
    std::vector<RunContext>& runs = runs_.emplace_back();
    for (const Run& run : source->runs) {
      runs.push_back({source, &run, {}, logs > (is_log(source) ? 1 : 0), &source_info, HostOf(run, source_info)});
      runs.back().setup = runs.back().OwnSetup();
    }
    if (sources.size() == 1) return;
    by_owner[source_info.owner].Borrow(runs.back().setup);
    shared.Borrow(runs.back().setup);
  }
  // A worker's file does not say which engine and version it belongs to, but the one beside it does.
  for (std::vector<RunContext>& runs : runs_) {
    if (runs.size() > 1) continue;
    runs.back().setup.Borrow(by_owner[runs.back().source_info->owner]);
    runs.back().setup.Borrow(shared);
  }
}

// Standard error, or a library's own log, does not show that the engine went on to work.
void Incident::ExcuseOutlived() {
  ForEachRunContext(candidates_, [&](std::span<Candidate> candidates) {
    const RunContext& run_context = *candidates.front().run_context;
    if (run_context.run->timeline().LastSuccess() != 0) return;
    std::optional<double> success;
    for (const RunContext* other : run_contexts_) {
      const bool same_engine = other->source_info->owner == run_context.source_info->owner ||
                               (!run_context.source->has_milestones &&
                                other->source_info->process_id.host == run_context.source_info->process_id.host);
      if (same_engine)
        success = std::max(success, clock_.SecondsOf(*other, {}, other->run->process_table().success_time()));
    }
    if (!success) return;
    for (Candidate& candidate : candidates) {
      const bool minor = candidate.rule->survivable || candidate.priority == Priority::kLoggedError;
      if (!minor || candidate.disposition != Disposition::kFailure || candidate.event().time.empty()) continue;
      const std::optional<double> last =
          clock_.SecondsOf(run_context, candidate.event().process_id, candidate.error_group->last_time);
      if (last && *last < *success) candidate.disposition = Disposition::kSurvived;
    }
    DecideDispositions(candidates);
  });
}

// A rotated file, or the kernel's log, reaches back to earlier incidents.
void Incident::SetAsideStaleSources() {
  const auto seconds_of = [&](const Candidate& candidate) {
    return candidate.disposition == Disposition::kFailure
               ? clock_.SecondsOf(*candidate.run_context, candidate.event().process_id,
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
  std::vector<Candidate> current;
  ForEachRunContext(candidates_, [&](std::span<Candidate> candidates) {
    const RunContext& run_context = *candidates.front().run_context;
    // The peer that was lost may well have a wrong date.
    const bool may_be_peer = latest->lost_peer && (run_context.host != latest->run_context->host ||
                                                   run_context.source_info->process_id.rank !=
                                                       latest->run_context->source_info->process_id.rank);
    const Candidate* root = RootCause(candidates);
    if (root != nullptr && !may_be_peer && std::ranges::none_of(candidates, is_recent)) {
      other_runs_.push_back(*root);
      std::erase(run_contexts_, &run_context);
    } else {
      current.insert(current.end(), candidates.begin(), candidates.end());
    }
  });
  candidates_ = std::move(current);
}

void Incident::Judge(std::span<const RunContext> runs, const Catalog& catalog) {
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
    // A log is about its last failure and a post about its first, but neither about a mere mention.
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
  candidates_.insert(candidates_.end(), chosen.begin(), chosen.end());
}

}  // namespace inferdiag::core
