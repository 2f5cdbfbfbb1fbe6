#pragma once

#include <optional>
#include <string>
#include <vector>

#include "log/process_id.h"
#include "scan/source_scanner.h"

namespace inferdiag::core {

// Whose a source is, by its path and by outside evidence. docs/cluster.md says how `facts` rules tell.
struct SourceInfo {
  ProcessId process_id;
  std::string owner;  // Equal for the files that one process or launch wrote side by side, such as .out and .err.
  // For the file of a bystander, such as a daemon of Ray's: the only rules that count in it.
  std::optional<std::vector<std::string>> allowed_rules;
};

SourceInfo SourceInfoOf(const ScannedSource& source, const Catalog& catalog, Forms& forms);

// The node that a source is from: the host that its provenance names, or else the only one that its libraries do.
std::string HostOf(const Run& run, const SourceInfo& source_info);

}  // namespace inferdiag::core
