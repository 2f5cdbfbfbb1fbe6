#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/language.h"
#include "match/pattern.h"

namespace inferdiag::core {

// Facts that the nodes of one launch are expected to share. docs/cluster.md describes the fields of these entries.
struct ConsistencyRule {
  std::string id;
  Pattern names;  // Matches the whole of a fact's name, such as "env.NCCL_SOCKET_IFNAME".
  std::optional<Pattern> except;
  bool only_presence;  // Each node may have a value of its own, so only having none is a difference.
  Text why;
  std::vector<std::string> sources;
};

}  // namespace inferdiag::core
