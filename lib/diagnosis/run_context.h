#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scan/source_scanner.h"

namespace inferdiag::core {

// What the path of a source, and outside evidence, say about the process that wrote the source. For example,
// node-b/rank3.err gives the host node-b and the rank 3. docs/cluster.md describes the `facts` rules that read paths.
struct SourceInfo {
  ProcessId process_id;
  std::string owner;  // Equal for the files that one process or launch writes together, such as job.out and job.err.
  // Set for an auxiliary log, such as the log of a Ray daemon. Only these rules count in such a log.
  std::optional<std::vector<std::string_view>> allowed_rules;

  bool IsAuxiliaryLog() const { return allowed_rules.has_value(); }
};

// One run (one launch of an engine in one source), and what the rest of the incident tells about the run.
struct RunContext {
  const ScannedSource* source;
  const Run* run;
  SourceInfo source_info;
  std::string host;    // Of the source. A process whose lines the source relays may be on another host.
  bool has_other_log;  // Another source of the incident is an engine's own log.
  Setup setup;         // What this source says. Incident makes it fall back on what the other sources say.
};

// One for each run of the source.
std::vector<RunContext> RunContextsOf(const ScannedSource& source, bool has_other_log, const Catalog& catalog);

}  // namespace inferdiag::core
