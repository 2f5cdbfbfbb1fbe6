#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnosis/source_scanner.h"
#include "log/origin.h"

namespace inferdiag::core {

// Whose a source is, by its path and by outside evidence. docs/cluster.md says how `facts` rules tell.
struct Provenance {
  Origin origin;
  std::string owner;  // Equal for the files that one process or launch wrote side by side, such as .out and .err.
  // For the file of a bystander, such as a daemon of Ray's: the only rules that count in it.
  std::optional<std::vector<std::string>> heeded;
};

Provenance ProvenanceOf(const ScannedSource& source, const Catalog& catalog, Forms& forms);

// The node that a source is from: the host that its provenance names, or else the only one that its libraries do.
std::string HostOf(const Run& run, const Provenance& provenance);

}  // namespace inferdiag::core
