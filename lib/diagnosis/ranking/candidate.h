#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "diagnosis/run_context.h"

namespace inferdiag::core {

// How good a claim something has to be the root cause, best first.
enum class Priority {
  kError,        // An exception, an abort, or a line that a rule knows as an error.
  kLoose,        // Likewise, but it may be the wording of whoever wrote the post.
  kLastResort,   // An error that is usually the effect of another.
  kWarning,      // A cause, but on a line that its program took for less than an error.
  kLoggedError,  // A line at error level that nothing is known about.
  kSymptom,      // Says only that something failed.
  kFragment,     // A traceback's lead-in, a traceback without its exception, or a reply's status.
  kMention,      // An error in somebody's prose.
  kAside,        // Any other warning, or a mentioned symptom.
};

// What it came to.
enum class Disposition { kFailure, kSurvived, kAfterShutdown, kIgnoredByServer, kHarmless, kIrrelevant };

// A sighting, read as one rule explains it.
struct Candidate {
  const RunContext* run_context;
  const ErrorGroup* error_group;
  const Rule* rule;  // A notice, if no rule matched.
  const Hit* hit;    // Null, if no rule matched.
  Captures captures;
  Phase phase;
  Priority priority = Priority::kError;
  Disposition disposition = Disposition::kFailure;
  bool lost_peer = false;      // It says only that another process has gone, or does not answer.
  std::optional<double> skew;  // How far its clock is ahead of the incident's, if that can be told.

  const Event& event() const { return error_group->event; }
  Situation SituationWith(const Setup& setup) const {
    return {event(), phase, setup, run_context->run->context_matches()};
  }
  bool IsSymptom() const {
    return rule->IsSymptom() || (hit == nullptr && event().kind == Event::Kind::kUnfinishedTraceback);
  }
};

// Gives each sighting the rule that fits it best, and a standing. Lines further down an event that are symptoms in
// their own right become suspects too.
std::vector<Candidate> CandidatesIn(const RunContext& run_context, const Catalog& catalog);

}  // namespace inferdiag::core
