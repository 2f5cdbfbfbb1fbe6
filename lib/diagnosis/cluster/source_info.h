#pragma once

#include <optional>
#include <string>
#include <vector>

#include "log/process_id.h"
#include "scan/source_scanner.h"

namespace inferdiag::core {

// What the path of a source, and outside evidence, say about the process that wrote the source. For example,
// node-b/rank3.err gives the host node-b and the rank 3. docs/cluster.md describes the `facts` rules that read paths.
struct SourceInfo {
  ProcessId process_id;
  std::string owner;  // Equal for the files that one process or launch writes together, such as job.out and job.err.
  // Set for an auxiliary log, such as the log of a Ray daemon. Only these rules count in such a log.
  std::optional<std::vector<std::string>> allowed_rules;

  bool IsAuxiliaryLog() const { return allowed_rules.has_value(); }
};

SourceInfo SourceInfoOf(const ScannedSource& source, const Catalog& catalog);

// The host that a run is from: the host in `source_info`, or else the only host that the run's lines name.
std::string HostOf(const Run& run, const SourceInfo& source_info);

}  // namespace inferdiag::core
