#include "preflight/cluster/cluster_node.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/json/json_reader.h"
#include "base/limits.h"
#include "facts/setup.h"
#include "result/report_reader.h"

namespace inferdiag::core {
namespace {

constexpr std::string_view kNodePrefix = "node.";
constexpr std::string_view kModelPrefix = "node_model.";

std::vector<FoundDevice> ReadDevices(const Json& json) {
  json.LimitItems(limits::kDevices, "devices");
  int64_t position = 0;
  return json.List([&](const Json& device) { return ReadFoundDevice(device, position++); });
}

void ReadFacts(const Json& json, absl::FunctionRef<std::string(std::string_view)> fact_of, ClusterNode& node) {
  json.ForEachMember([&](std::string_view name, const Json& value) {
    if (value) node.facts[fact_of(name)] = value.ScalarText();
  });
}

std::string AsIs(std::string_view name) { return std::string(name); }

void ReadNodeReport(const Json& report, ClusterNode& node) {
  report["facts"].ForEachMember([&](std::string_view name, const Json& value) {
    if (name.starts_with(kNodePrefix)) node.facts.emplace(name.substr(kNodePrefix.size()), value.ScalarText());
    if (name.starts_with(kModelPrefix)) node.model.emplace(name.substr(kModelPrefix.size()), value.ScalarText());
  });
  if (node.facts.empty()) report.Fail(R"(must be the result of a preflight whose node had "here")");
  report["nodes"].ForEachItem([&](const Json& it) { node.devices = ReadDevices(it["devices"]); });
}

void ReadInventory(const Json& report, ClusterNode& node) {
  if (!report["devices"]) report.Fail(R"(must be a report with "devices")");
  node.devices = ReadDevices(report["devices"]);
  ReadFacts(report["facts"], AsIs, node);
  const std::vector<std::string> problems = report["problems"].Strings();
  if (node.devices.empty() && !problems.empty()) node.facts["probe_problem"] = Join(problems, "; ");
}

ClusterNode ReadNode(const Json& json) {
  json.Allow({"name", "here", "report", "devices", "problem", "versions", "variables", "facts"});
  ClusterNode node{.name = json["name"].String(), .problem = json["problem"].String(""), .here = json["here"].Flag()};
  if (node.name.empty()) json["name"].Fail("cannot be empty");
  const std::array sources = {node.here, bool{json["report"]}, bool{json["devices"]}, !node.problem.empty()};
  if (std::ranges::count(sources, true) != 1)
    json.Fail(R"(needs exactly one of "here", "report", "devices" and "problem")");
  if (json["report"]) ReadNodeReport(json["report"], node);
  if (json["devices"]) ReadInventory(json["devices"], node);
  const auto variable_fact = [](std::string_view name) { return std::string("env.").append(name); };
  ReadFacts(json["versions"], VersionFact, node);
  ReadFacts(json["variables"], variable_fact, node);
  ReadFacts(json["facts"], AsIs, node);
  return node;
}

}  // namespace

std::vector<ClusterNode> ReadClusterNodes(const Json& json) {
  json.LimitItems(limits::kNodes, "nodes");
  std::set<std::string> names;
  std::vector<ClusterNode> nodes = json.List([&](const Json& item) {
    ClusterNode node = ReadNode(item);
    if (!names.insert(node.name).second) item["name"].Fail("is already the name of an earlier node");
    return node;
  });
  if (json && nodes.empty()) json.Fail("cannot be empty");
  if (nodes.size() > 1 && std::ranges::any_of(nodes, &ClusterNode::here))
    json.Fail(R"(a node with "here" must be the only one)");
  return nodes;
}

void ExportNode(const ClusterNode& node, NameMap<Fact>& facts) {
  for (const auto& [prefix, own] : {std::pair(kNodePrefix, &node.facts), std::pair(kModelPrefix, &node.model)}) {
    for (const auto& [name, text] : *own) facts[std::string(prefix).append(ValidUtf8(name))] = {ValidUtf8(text)};
  }
}

}  // namespace inferdiag::core
