#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

class Json;

// What is known of one machine of a cluster. docs/ray.md has the keys of its JSON.
struct ClusterNode {
  std::string name;
  std::string problem;               // Why it could not be inspected.
  bool here = false;                 // It is this machine, and is yet to be inspected.
  std::vector<FoundDevice> devices;  // With those that its variables hide.
  NameMap<std::string> facts;
  NameMap<std::string> model;  // Of its copy of the model, which "model" names.
};

// None for a null. Fails on an empty list, and on two nodes of one name.
std::vector<ClusterNode> ReadClusterNodes(const Json& json);

// Adds to a preflight's facts what lets that preflight stand for the node, as its "report".
void ExportNode(const ClusterNode& node, NameMap<Fact>& facts);

}  // namespace inferdiag::core
