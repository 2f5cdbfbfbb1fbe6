#include "preflight/cluster/evaluate_cluster.h"

#include <algorithm>
#include <map>

#include "preflight/checks/evaluate_launch.h"
#include "preflight/cluster/cluster_differences.h"
#include "preflight/cluster/cluster_verdict.h"
#include "render/describe.h"

namespace inferdiag::core {
namespace {

// Keeps the facts that are true of every copy of the model, and drops the facts about one node's files.
NameMap<std::string> ModelShapeFacts(NameMap<std::string> model) {
  std::erase_if(model, [](const auto& fact) {
    return fact.first != "model" && !fact.first.starts_with("config.") && !fact.first.starts_with("quantized.");
  });
  model["model_source"] = "config";
  return model;
}

class ClusterEvaluation {
 public:
  ClusterEvaluation(const Launch& launch, FactGatherer& gatherer, const Request& request, const LaunchRules& rules)
      : launch_(launch), gatherer_(gatherer), request_(request), rules_(rules) {}

  Preflight Run() {
    CountNodes();
    const std::vector<const ClusterNode*> compared = NodesToCompare();
    std::vector<Difference> differences = DifferencesAmongNodes(compared, rules_, request_.language);
    std::vector<std::string> names;
    names.reserve(differences.size());
    for (const Difference& difference : differences) names.push_back(difference.name);
    cluster_facts_.SetList("cluster_differences", names);
    cluster_facts_.SetNumber("cluster_model_copies", CountModelCopies(compared));

    Preflight result = CombineNodeResults(EvaluateWorkers());
    result.differences = std::move(differences);
    for (const ClusterNode& node : gatherer_.nodes()) {
      result.nodes.push_back({node.name, node.problem, node.devices});
      if (!node.problem.empty()) result.verdict = std::max(result.verdict, Verdict::kUnknown);
    }
    return result;
  }

 private:
  struct CountedNode {
    const ClusterNode* node;
    int64_t devices;
    bool unsure;  // The node may have devices that were not seen.
  };

  void CountNodes() {
    NameMap<int64_t> sums;
    std::vector<std::string> uninspected;
    std::vector<std::string> unlisted;
    for (const ClusterNode& node : gatherer_.nodes()) {
      const GivenFacts given = gatherer_.FactsOf(launch_, &node).front().front();
      Evaluator evaluator(rules_, given);
      const auto number = [&](std::string_view fact) {
        return std::clamp<int64_t>(evaluator[fact].Integer().value_or(0), 0, INT32_MAX);
      };
      const bool unsure = evaluator["node_unsure"].Truth() != false;
      counted_.push_back({&node, number("node_devices"), unsure});
      sums["cluster_devices"] += number("node_devices");
      sums["cluster_offered"] += number("node_offered");
      sums["cluster_roomy_nodes"] += number("node_roomy");
      sums["cluster_unsure_nodes"] += unsure ? 1 : 0;
      if (!node.problem.empty()) uninspected.push_back(node.name);
      if (node.problem.empty() && node.devices.empty() && unsure) unlisted.push_back(node.name);
      if (model_shape_.empty() && node.model.contains("model_source")) model_shape_ = ModelShapeFacts(node.model);
    }
    for (const auto& [fact, sum] : sums) cluster_facts_.SetNumber(fact, sum);
    cluster_facts_.SetNumber("cluster_nodes", std::ssize(counted_));
    cluster_facts_.Set("cluster_uninspected", NodeList(uninspected, request_.language));
    cluster_facts_.Set("cluster_unlisted", NodeList(unlisted, request_.language));
  }

  // A head node without devices runs no rank, so its differences do not matter.
  std::vector<const ClusterNode*> NodesToCompare() const {
    std::vector<const ClusterNode*> inspected;
    std::vector<const ClusterNode*> with_devices;
    for (const CountedNode& it : counted_) {
      if (!it.node->problem.empty()) continue;
      inspected.push_back(it.node);
      if (!it.node->devices.empty() || it.unsure) with_devices.push_back(it.node);
    }
    return with_devices.empty() ? inspected : with_devices;
  }

  std::vector<NodeResult> EvaluateWorkers() {
    std::vector<CountedNode> workers = counted_;
    std::erase_if(workers, [](const CountedNode& it) { return it.node->devices.empty(); });
    if (workers.empty()) {
      for (const ClusterNode* node : NodesToCompare()) workers.push_back({node, 0, false});
    }
    const ClusterNode any_node{.name = "?", .problem = "?", .model = model_shape_};
    if (workers.empty()) return {{any_node.name, EvaluateOn(any_node)}};

    std::vector<NodeResult> results;
    int64_t fit_nodes = 0;
    int64_t fit_devices = 0;
    for (const CountedNode& worker : workers) {
      const NodeResult& on_node = results.emplace_back(NodeResult{worker.node->name, EvaluateOn(*worker.node)});
      const bool fit = on_node.result.verdict != Verdict::kFail;
      fit_nodes += fit && worker.devices > 0 ? 1 : 0;
      fit_devices += fit ? worker.devices : std::min(worker.devices, CountUsableDevices(*worker.node));
    }
    cluster_facts_.SetNumber("cluster_fit_nodes", fit_nodes);
    cluster_facts_.SetNumber("cluster_fit_devices", fit_devices);
    const GivenFacts given = FactsOn(*workers.front().node).front().front();
    if (Evaluator(rules_, given)["cluster_may_carry"].Truth() != false) {
      // An error that also occurs on an unknown node is in the launch itself, so it stays an error.
      const std::vector<Finding> certain = fit_nodes > 0 ? std::vector<Finding>() : EvaluateOn(any_node).findings;
      for (NodeResult& on_node : results) DowngradeErrors(on_node.result, certain);
    }
    return results;
  }

  // A node with mixed devices can fail because of only some of them. Each kind of device is tested by pretending that
  // all the node's devices are of that kind.
  int64_t CountUsableDevices(const ClusterNode& node) {
    constexpr int64_t kMibPerGib = 1024;
    std::map<std::pair<std::string, int64_t>, std::vector<FoundDevice>> kinds;
    for (const FoundDevice& device : node.devices)
      kinds[{device.name, device.free_mib.value_or(0) / kMibPerGib}].push_back(device);
    if (kinds.size() < 2) return 0;
    int64_t fit = 0;
    for (const auto& [kind, devices] : kinds) {
      ClusterNode uniform_node = node;
      for (FoundDevice& device : uniform_node.devices) {
        device.name = devices.front().name;
        device.architecture = devices.front().architecture;
        device.memory_mib = devices.front().memory_mib;
        device.free_mib = devices.front().free_mib;
      }
      if (EvaluateOn(uniform_node).verdict != Verdict::kFail) fit += std::ssize(devices);
    }
    return fit;
  }

  std::vector<Scenarios> FactsOn(ClusterNode node) {
    // This node will download the model, so borrow the model's shape from a node that has it.
    if (const auto missing = node.model.find("model_missing"); missing != node.model.end() && missing->second == "hub")
      node.model.insert(model_shape_.begin(), model_shape_.end());
    std::vector<Scenarios> kinds = gatherer_.FactsOf(launch_, &node);
    for (Scenarios& scenarios : kinds) {
      for (GivenFacts& given : scenarios) given.facts.insert(cluster_facts_.facts.begin(), cluster_facts_.facts.end());
    }
    return kinds;
  }

  Preflight EvaluateOn(const ClusterNode& node) { return EvaluateLaunch(FactsOn(node), request_, rules_); }

  const Launch& launch_;
  FactGatherer& gatherer_;
  const Request& request_;
  const LaunchRules& rules_;
  std::vector<CountedNode> counted_;
  NameMap<std::string> model_shape_;  // From the first node that has the model.
  GivenFacts cluster_facts_;
};

}  // namespace

Preflight EvaluateOnCluster(const Launch& launch, FactGatherer& gatherer, const Request& request,
                            const LaunchRules& rules) {
  return ClusterEvaluation(launch, gatherer, request, rules).Run();
}

}  // namespace inferdiag::core
