#pragma once

#include <optional>

#include "diagnosis/ranking/disposition.h"
#include "diagnosis/ranking/priority.h"
#include "diagnosis/ranking/reasons.h"  // The build makes this from reasons.json.
#include "diagnosis/run_context.h"

namespace inferdiag::core {

// An error that may be the root cause: an error group together with one rule.
struct Candidate {
  const RunContext* run_context;
  const ErrorGroup* error_group;
  const Rule* rule;  // A notice such as `unrecognized-error`, if no rule applies.
  const Hit* hit;    // Null if no rule applies.
  Captures captures;
  Phase phase;
  Priority priority = Priority::kError;
  Disposition disposition = Disposition::kFailure;
  Message excuse;              // Why this is not a failure. From reasons.json.
  bool lost_peer = false;      // The error says only that another process is gone or does not answer.
  std::optional<double> skew;  // Of the process's clock. See ClockSkews.

  const Event& event() const { return error_group->event; }
  Situation situation() const { return {event(), phase, run_context->setup, run_context->run->context_matches()}; }
  bool IsSymptom() const {
    return rule->IsSymptom() || (hit == nullptr && event().kind == Event::Kind::kUnfinishedTraceback);
  }
  void SetExcused(Disposition to, const Message& why) {
    disposition = to;
    excuse = why;
  }
};

}  // namespace inferdiag::core
