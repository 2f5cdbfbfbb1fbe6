#include "diagnosis/ranking/candidate.h"

#include <algorithm>
#include <tuple>

#include "base/version.h"

namespace inferdiag::core {
namespace {

bool MayBeAffected(const KnownIssue& issue, const Setup& setup) {
  const std::optional<Version> version = Version::Parse(setup.Fact(VersionFact(issue.package)).value_or(""));
  if (!version || version->is_development()) return true;
  const std::optional<Version> introduced = Version::Parse(issue.introduced);
  const std::optional<Version> fixed = Version::Parse(issue.fixed);
  return (!introduced || *version >= *introduced) && (!fixed || *version < *fixed);
}

// A rule that asks for a neighbour, or names a hang or a stop, expects its line to be no more than a warning.
bool TrustsWarnings(const Rule& rule) {
  return rule.outcome == Outcome::kHung || rule.outcome == Outcome::kNeverReady ||
         std::ranges::any_of(rule.condition.when,
                             [](const Test& test) { return test.subject == Test::Subject::kLater; });
}

Priority PriorityOf(const Candidate& candidate) {
  const Event& event = candidate.event();
  const Rule& rule = *candidate.rule;
  if (event.mention) return candidate.IsSymptom() ? Priority::kAside : Priority::kMention;
  if (event.IsTolerated() && !TrustsWarnings(rule)) {
    // An access log gives a failed reply at the level of any other.
    if (rule.role == Role::kWrapper && rule.outcome == Outcome::kRequestFailed) return Priority::kFragment;
    return rule.role == Role::kCause ? Priority::kWarning : Priority::kAside;
  }
  if (event.introduces && rule.role != Role::kCause) return Priority::kFragment;
  if (candidate.IsSymptom()) return rule.IsSymptom() ? Priority::kSymptom : Priority::kFragment;
  if (event.loose) return rule.last_resort ? Priority::kLoggedError : Priority::kLoose;
  if (rule.last_resort) return Priority::kLastResort;
  return candidate.hit == nullptr && event.kind == Event::Kind::kMessage ? Priority::kLoggedError : Priority::kError;
}

bool OnSameLine(const Candidate& one, const Candidate& other) {
  return one.hit->on_frame == other.hit->on_frame && one.hit->index == other.hit->index;
}

// The readings whose conditions hold, best first.
std::vector<Candidate> Readings(const Candidate& bare) {
  std::vector<Candidate> all;
  for (const Hit& hit : bare.error_group->hits) {
    if (bare.error_group->streak < hit.rule->at_least) continue;
    if (hit.rule->outcome == Outcome::kNeverReady && !bare.run_context->run->timeline().IsStillStarting()) continue;
    Candidate reading = bare;
    reading.rule = hit.rule;
    reading.hit = &hit;
    reading.captures = hit.captures;
    const Setup setup = bare.run_context->SetupFor(*hit.rule);
    if (hit.rule->known_issue && !MayBeAffected(*hit.rule->known_issue, setup)) continue;
    if (hit.rule->condition.Holds(bare.SituationWith(setup), reading.captures)) all.push_back(std::move(reading));
  }
  std::ranges::stable_sort(all, {}, [](const Candidate& reading) {
    const Rule& rule = *reading.rule;
    return std::tuple(rule.role, rule.broad, rule.last_resort, -std::ssize(rule.condition.when),
                      -static_cast<ptrdiff_t>(reading.hit->end - reading.hit->begin));
  });
  return all;
}

// Causes are often buried, but a symptom, a kill or noise further down says nothing about the event's own error.
bool SpeaksForEvent(const Candidate& reading) {
  const Event& event = reading.event();
  const bool names_error = reading.rule->role == Role::kCause || reading.rule->role == Role::kClassifier;
  if (names_error && (reading.rule->outcome != Outcome::kDied || !reading.rule->last_resort)) return true;
  const bool headline_is_empty =
      event.kind != Event::Kind::kCrash && event.headline().text.ends_with(':') && reading.hit->index == 1;
  const bool in_block = event.kind == Event::Kind::kBlock && reading.rule->role == Role::kConsequence;
  return reading.hit->OnHeadline() || reading.hit->on_frame || headline_is_empty || in_block;
}

// A wrapper often quotes the error that it wraps, or has it on the next line.
bool IsQuotedIn(const Candidate& reading, const Candidate& wrapper) {
  return wrapper.rule->role == Role::kWrapper && reading.rule->role == Role::kClassifier &&
         (OnSameLine(reading, wrapper) ? reading.hit->begin >= wrapper.hit->end
                                       : reading.hit->index > wrapper.hit->index);
}

// The readings that no other refines, and that are not on a line which is noise.
std::vector<Candidate> Undisplaced(std::vector<Candidate> readings) {
  const auto drop = [&](auto displaces) {
    const std::vector<Candidate> rivals = readings;
    std::erase_if(readings, [&](const Candidate& reading) {
      return std::ranges::any_of(rivals, [&](const Candidate& rival) { return displaces(rival, reading); });
    });
  };
  drop([](const Candidate& rival, const Candidate& reading) { return rival.rule->Refines(*reading.rule); });
  drop([](const Candidate& rival, const Candidate& reading) {
    return rival.rule->role == Role::kNoise && reading.rule->role != Role::kNoise && OnSameLine(rival, reading);
  });
  return readings;
}

// Lines without a prefix are taken for more of the message above them, but noise excuses only its own line.
void AddCauseBelow(const Candidate& noise, const std::vector<Candidate>& readings, std::vector<Candidate>& candidates) {
  const auto cause = std::ranges::find_if(readings, [&](const Candidate& reading) {
    return reading.rule->role == Role::kCause && !reading.hit->on_frame && reading.hit->index > noise.hit->index;
  });
  if (cause != readings.end()) candidates.push_back(*cause);
}

void AddCandidates(const Candidate& bare, std::vector<Candidate>& candidates) {
  const std::vector<Candidate> all = Readings(bare);
  const std::vector<Candidate> readings = Undisplaced(all);
  const auto first = static_cast<ptrdiff_t>(candidates.size());
  const auto best = std::ranges::find_if(readings, SpeaksForEvent);
  if (best != readings.end()) {
    candidates.push_back(*best);
    if (best->rule->role == Role::kNoise) return AddCauseBelow(*best, readings, candidates);
    const auto quoted =
        std::ranges::find_if(readings, [&](const Candidate& other) { return IsQuotedIn(other, *best); });
    if (quoted != readings.end()) candidates.push_back(*quoted);
  } else if (bare.event().IsError()) {
    candidates.push_back(bare);
  }
  for (const Candidate& reading : all) {
    const auto has_line = [&](const Candidate& taken) { return taken.hit != nullptr && OnSameLine(taken, reading); };
    if (reading.rule->IsSymptom() && !reading.hit->OnHeadline() &&
        std::none_of(candidates.begin() + first, candidates.end(), has_line)) {
      candidates.push_back(reading);
    }
  }
}

}  // namespace

std::vector<Candidate> CandidatesIn(const RunContext& run_context, const Catalog& catalog) {
  std::vector<Candidate> candidates;
  for (const ErrorGroup& error_group : run_context.run->error_groups()) {
    const bool cut_short = error_group.event.kind == Event::Kind::kUnfinishedTraceback;
    AddCandidates({.run_context = &run_context,
                   .error_group = &error_group,
                   .rule = &catalog.rules().Notice(cut_short ? "traceback-cut-short" : "unrecognized-error"),
                   .hit = nullptr,
                   .captures = {},
                   .phase = run_context.run->timeline().PhaseOf(error_group.event, catalog.facts().milestones())},
                  candidates);
  }
  const Rule& peer_missing = catalog.rules().Notice("peer-missing");
  for (Candidate& candidate : candidates) {
    candidate.priority = PriorityOf(candidate);
    candidate.lost_peer = peer_missing.Explains(*candidate.rule);
  }
  std::ranges::stable_sort(candidates, {},
                           [](const Candidate& candidate) { return candidate.error_group->first_position; });
  return candidates;
}

}  // namespace inferdiag::core
