#include "diagnosis/reporter.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/lists.h"
#include "diagnosis/cluster/node_differences.h"
#include "diagnosis/cluster/process_timelines.h"
#include "diagnosis/findings/context.h"
#include "diagnosis/findings/cross_check.h"
#include "diagnosis/findings/findings.h"
#include "diagnosis/findings/input_notes.h"
#include "diagnosis/incident.h"
#include "diagnosis/ranking/disposition.h"
#include "diagnosis/ranking/ranking.h"
#include "log/printed_time.h"
#include "render/terminal/report_text.h"

namespace inferdiag::core {
namespace {

Status StatusOf(const Candidate& root) {
  if (root.IsSymptom()) return Status::kSymptomsOnly;
  return root.rule->role == Role::kCause ? Status::kDiagnosed : Status::kUnrecognized;
}

bool IsSame(const Finding& one, const Finding& other) { return one.fingerprint == other.fingerprint; }

// Folds repeats, and of a list that is full keeps the earliest.
void Add(Finding finding, std::vector<Finding>& list, bool by_id = false) {
  const auto held = std::ranges::find_if(
      list, [&](const Finding& other) { return by_id ? other.id == finding.id : IsSame(other, finding); });
  if (held != list.end()) {
    held->count += finding.count;
  } else if (list.size() < limits::kFindingsPerList) {
    list.push_back(std::move(finding));
  }
}

std::optional<int64_t> SecondsStalled(const Candidate& candidate) {
  const Captures captures = CapturesOf(candidate);
  const auto printed = captures.find("seconds");
  std::optional<int64_t> seconds;
  if (printed != captures.end()) seconds = ParseInteger(Split(printed->second, '.').front());
  // A warning that repeats while the hang lasts gives the same figure each time.
  const double repeated =
      SecondsBetween(candidate.error_group->first_time, candidate.error_group->last_time).value_or(0);
  if (repeated >= 1 && seconds < INT32_MAX) seconds = seconds.value_or(0) + std::llround(repeated);
  return seconds;
}

Hang HangOf(const Incident& incident) {
  Hang hang{.phase = incident.root()->phase};
  for (const Candidate& candidate : incident.candidates()) {
    if (candidate.disposition != Disposition::kFailure || candidate.rule->outcome != Outcome::kHung) continue;
    hang.seconds = std::max(hang.seconds, SecondsStalled(candidate));
    if (hang.phase == Phase::kUnknown) hang.phase = candidate.phase;
  }
  for (const RunContext* run_context : incident.run_contexts()) {
    for (const Progress& progress : run_context->run->progress_before_hang()) {
      ProcessId process_id = progress.process_id;
      process_id.CompleteFrom(run_context->source_info->process_id);
      const LineRef& line_ref = progress.line_ref;
      hang.last_progress.push_back({Presentable(process_id), ValidUtf8(line_ref.time),
                                    EvidenceOf(run_context->source->name, {line_ref.line, line_ref.text.str()})});
    }
  }
  // A library with a logger of its own makes a rank look like one more process.
  const auto lacks_rank = [](const Hang::Progress& progress) { return !progress.process_id.rank; };
  if (!std::ranges::all_of(hang.last_progress, lacks_rank)) std::erase_if(hang.last_progress, lacks_rank);
  std::ranges::stable_sort(hang.last_progress, {}, [](const auto& progress) {
    return std::tie(progress.evidence.place.file, progress.evidence.place.line);
  });
  return hang;
}

NameMap<Fact> FactsOf(const Setup& setup, const FactRules& rules) {
  NameMap<Fact> facts;
  for (const auto& [name, value] : setup.facts()) {
    if (name.starts_with(kWriterFact)) continue;
    const Observation& seen = value.observation;
    Fact& fact = facts[ValidUtf8(name)] = {seen.value, {ValidUtf8(value.file), seen.line}};
    if (const auto number = ParseInteger(seen.value); number && rules.IsInteger(name)) fact.value = *number;
  }
  return facts;
}

// Those of which nothing at all could be read.
std::vector<Process> MissingNodes(std::span<const ScannedSource* const> sources) {
  std::set<std::string_view> done;
  for (const ScannedSource* source : sources) {
    if (source->has_text) done.insert(source->node());
  }
  std::vector<Process> nodes;
  for (const ScannedSource* source : sources) {
    if (source->missing.empty() || !done.insert(source->node()).second) continue;
    const Evidence evidence{.text = ValidUtf8(LineOfMissingLogs(source->node(), source->missing))};
    nodes.push_back({Presentable({.host = source->node()}),
                     Process::Part::kFellSilent,
                     {{.kind = Process::Moment::Kind::kLastLine, .evidence = evidence}}});
    if (nodes.size() == limits::kFindingsPerList) break;
  }
  return nodes;
}

// Without the archives and folders that are listed only for what was not read of them.
std::vector<const ScannedSource*> Judged(std::span<const ScannedSource* const> sources) {
  std::vector<const ScannedSource*> judged;
  std::ranges::copy_if(sources, std::back_inserter(judged),
                       [](const ScannedSource* it) { return it->has_text || (!it->is_archive && it->unread.empty()); });
  if (judged.empty()) judged.push_back(sources.front());
  return judged;
}

class Reporter {
 public:
  Reporter(std::span<const ScannedSource* const> sources, const Catalog& catalog, Language language)
      : sources_(sources),
        catalog_(catalog),
        incident_(Judged(sources), catalog),
        cast_(incident_),
        writer_(catalog.rules(), language),
        report_{.knowledge_version = catalog.version(),
                .language = language,
                .facts = FactsOf(incident_.run_context().setup, catalog.facts())} {}

  Report Write() && {
    report_.notes = GapsIn(sources_, incident_.root() != nullptr, writer_);
    const bool has_gaps = !report_.notes.empty();
    WriteInputNotes();
    if (const Candidate* root = incident_.root()) {
      WriteFailure(*root);
      CrossCheck(*root, catalog_.launch_rules(), report_);
    } else {
      WriteNoFailure(has_gaps);
    }
    WriteProcesses();
    report_.differences = DifferencesIn(incident_.run_contexts(), catalog_, report_.language);
    for (const auto& [disposition, notice] :
         {std::pair(Disposition::kSurvived, "survived"), std::pair(Disposition::kAfterShutdown, "after-shutdown"),
          std::pair(Disposition::kIgnoredByServer, "unheeded"), std::pair(Disposition::kHarmless, "harmless")}) {
      for (const Candidate& candidate : incident_.candidates()) {
        if (candidate.disposition != disposition || report_.notes.size() == limits::kFindingsPerList ||
            IsEvidence(candidate))
          continue;
        Add(writer_.WriteExcused(candidate, MayHaveLedToFailure(candidate) ? "seen-in-healthy-runs" : notice),
            report_.notes, disposition == Disposition::kHarmless);
      }
    }
    RenumberLines(sources_, report_);
    return std::move(report_);
  }

 private:
  void WriteFailure(const Candidate& root) {
    report_.status = StatusOf(root);
    report_.outcome = OutcomeOfFailure(root, incident_.candidates());
    report_.fatal = IsFatal(root, report_.outcome);
    if (report_.outcome == Outcome::kHung) report_.hang = HangOf(incident_);
    Finding& cause = report_.root_cause.emplace(FindingOf(root));
    if (!cause.evidence.empty()) cause.context = ContextOf(*root.error_group, cause.evidence.front());
    AddRelatedNoise(root, cause);
    if (cause.fixes.empty()) {
      const auto* general = report_.status == Status::kSymptomsOnly ? "cause-not-shown" : "unrecognized-error";
      cause.fixes = writer_.WriteNotice(general, Severity::kNote).fixes;
    }

    for (const Candidate& candidate : incident_.candidates()) {
      if (&candidate == &root || candidate.disposition != Disposition::kFailure || !IsWorthListing(candidate)) continue;
      Finding finding = FindingOf(candidate);
      if (IsSame(finding, cause) || (finding.id == cause.id && root.rule->role < Role::kClassifier)) {
        cause.count += finding.count;
      } else if (Follows(candidate, root)) {
        Add(std::move(finding), report_.consequences, candidate.rule->role < Role::kClassifier);
      } else {
        Add(std::move(finding), report_.other_failures);
      }
    }
    for (const Candidate& other : incident_.other_runs()) {
      Finding finding = FindingOf(other);
      if (IsSame(finding, cause)) {
        cause.count += finding.count;
      } else {
        Add(std::move(finding), report_.other_failures);
      }
    }
    WriteRestarts(*root.run_context);
  }

  Finding FindingOf(const Candidate& failure) const {
    Finding finding = writer_.Write(failure, Severity::kError);
    finding.process_id.CompleteFrom(cast_.ProcessIdOf(failure));
    return finding;
  }

  void WriteProcesses() {
    const Candidate* root = incident_.root();
    std::vector<Process> missing = root != nullptr && root->lost_peer ? MissingNodes(sources_) : std::vector<Process>();
    if (!missing.empty()) {
      Blame(missing, "peer-missing");
    } else if (const std::optional<Process> silent = cast_.FindSilent(catalog_.rules().Notice("peer-fell-silent"))) {
      Blame({*silent}, "peer-fell-silent");
    }
    report_.processes = cast_.Processes();
    report_.processes.insert(report_.processes.begin(), missing.begin(), missing.end());
  }

  // The root cause only says that a peer was lost, and these are the peers that it can have been.
  void Blame(const std::vector<Process>& peers, std::string_view notice_id) {
    Finding& cause = *report_.root_cause;
    std::vector<std::string> names;
    for (const Process& peer : peers) {
      cause.evidence.push_back(peer.moments.back().evidence);
      names.push_back(ShortNameOf(peer, report_.language));
    }
    const Finding notice = writer_.WriteNotice(
        notice_id, Severity::kNote, {{"peer", Join(names, ", ")}, {"title", cause.title}, {"why", cause.explanation}});
    cause.title = notice.title;
    cause.explanation = notice.explanation;
    cause.fixes.insert(cause.fixes.begin(), notice.fixes.begin(), notice.fixes.end());
    cause.confidence = std::max(cause.confidence, notice.confidence);
    if (peers.size() == 1) cause.process_id = peers.front().process_id;
  }

  // Beside a real error, hearsay and lines that nothing is known about would only bury it.
  static bool IsWorthListing(const Candidate& candidate) {
    return !candidate.event().mention && candidate.priority != Priority::kLoggedError &&
           candidate.priority != Priority::kFragment &&
           (candidate.priority != Priority::kAside || candidate.rule->IsSymptom());
  }

  // A line that healthy runs print too is only known to be harmless here if the engine worked after it.
  bool MayHaveLedToFailure(const Candidate& noise) const {
    const Candidate* root = incident_.root();
    if (noise.disposition != Disposition::kHarmless || root == nullptr) return false;
    const bool came_later =
        noise.run_context == root->run_context && noise.error_group->first_position > root->error_group->first_position;
    return !came_later && noise.run_context->run->timeline().LastSuccess() < noise.error_group->first_position;
  }

  // A skipped import that names a missing library is noise, until the engine fails for want of that import.
  void AddRelatedNoise(const Candidate& root, Finding& cause) const {
    for (const Candidate& candidate : incident_.candidates()) {
      const auto is_like_root = [&](const Hit& hit) {
        return hit.rule->role == Role::kCause && hit.rule->category == root.rule->category && hit.OnHeadline();
      };
      if (!MayHaveLedToFailure(candidate) || IsEvidence(candidate) || candidate.run_context != root.run_context)
        continue;
      if (const auto hit = std::ranges::find_if(candidate.error_group->hits, is_like_root);
          hit != candidate.error_group->hits.end()) {
        return cause.evidence.push_back(
            EvidenceOf(root.run_context->source->name, candidate.event().headline(), hit->begin, hit->end));
      }
    }
  }

  bool IsEvidence(const Candidate& candidate) const {
    const auto is_its_line = [&](const Evidence& evidence) {
      return evidence.place.line == candidate.event().headline().number;
    };
    return candidate.run_context == &incident_.run_context() && report_.root_cause &&
           std::ranges::any_of(report_.root_cause->evidence, is_its_line);
  }

  void WriteRestarts(const RunContext& run_context) {
    if (run_context.run->launches() > 1) {
      Note("restart-loop", Severity::kNote, {{"launches", std::to_string(run_context.run->launches())}});
    }
    const Run& last = run_context.source->runs.back();
    if (&last != run_context.run && !last.HasTrouble() && last.timeline().LastSuccess() != 0) {
      Note("later-launch-succeeded", Severity::kNote);
    }
  }

  void WriteNoFailure(bool has_gaps) {
    report_.status = has_gaps ? Status::kInconclusive : Status::kNoFailure;
    if (has_gaps) return;
    report_.outcome = OutcomeWithoutFailure(*incident_.run_context().run, incident_.candidates());
    if (report_.outcome == Outcome::kNeverReady) {
      Note("ends-before-ready", Severity::kWarning);
    } else if (std::ranges::any_of(sources_, &ScannedSource::post)) {
      Note("no-error-in-post", Severity::kWarning);
    }
  }

  void WriteInputNotes() {
    for (const ScannedSource* source : sources_) {
      const Captures file = {{"file", source->name}};
      if (source->broken_off_runs > 0) {
        Note("launch-broke-off", Severity::kWarning, {{"launches", std::to_string(source->broken_off_runs)}});
      }
      if (source->had_long_line) Note("long-line", Severity::kNote, file);
      if (source->dropped_runs || std::ranges::any_of(source->runs, &Run::dropped_error_groups)) {
        Note("too-many-errors", Severity::kNote, file);
      }
    }
  }

  void Note(std::string_view id, Severity severity, Captures captures = {}) {
    std::erase_if(captures, [](const auto& capture) { return capture.second.empty(); });
    Add(writer_.WriteNotice(id, severity, std::move(captures)), report_.notes);
  }

  std::span<const ScannedSource* const> sources_;
  const Catalog& catalog_;
  Incident incident_;
  Cast cast_;
  FindingWriter writer_;
  Report report_;
};

}  // namespace

Report ReportOn(std::span<const ScannedSource* const> sources, const Catalog& catalog, const ReportOptions& options) {
  return Reporter(sources, catalog, options.language).Write();
}

}  // namespace inferdiag::core
