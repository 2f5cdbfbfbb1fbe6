#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

class Json;

// One machine of a cluster. docs/ray.md describes the JSON that it is read from.
struct ClusterNode {
  std::string name;
  std::string problem;               // Why the node could not be inspected.
  bool here = false;                 // The node is this machine, and still has to be inspected.
  std::vector<FoundDevice> devices;  // Including the devices that its variables hide.
  NameMap<std::string> facts;
  NameMap<std::string> model;  // Facts about its copy of the model. The key "model" holds the name.
};

// Returns no nodes for null. Throws for an empty list, or if two nodes have the same name.
std::vector<ClusterNode> ReadClusterNodes(const Json& json);

// Stores the node in the facts of its preflight. Another process can then pass that preflight as the node's "report".
void ExportNode(const ClusterNode& node, NameMap<Fact>& facts);

}  // namespace inferdiag::core
