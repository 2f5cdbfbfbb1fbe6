#pragma once

#include <string>
#include <vector>

#include "diagnosis/cluster/source_info.h"
#include "facts/setup.h"
#include "rules/rule.h"
#include "scan/run.h"
#include "scan/source_scanner.h"

namespace inferdiag::core {

// One run (one launch of an engine in one source), and what the rest of the incident tells about the run.
struct RunContext {
  const ScannedSource* source;
  const Run* run;
  const SourceInfo* source_info;
  std::string host;                  // Of the source. A process whose lines the source relays may be on another host.
  bool has_other_log = false;        // Another source of the incident is an engine's own log.
  Setup own_setup;                   // What this source says.
  std::vector<const Setup*> shared;  // What the other sources say, the most closely related first.

  // `own_setup` merged with `shared`. The cost grows with the incident, so do not call this for every run.
  const Setup& FullSetup() const;
  // Only the part of FullSetup() that decides whether `rule` applies. The cost does not grow with the incident.
  Setup SetupFor(const Rule& rule) const;

  // Filled by the first call to FullSetup(). Incident makes that call for the run that the report is about.
  mutable Setup setup;
  mutable bool has_setup = false;
};

}  // namespace inferdiag::core
