#include "preflight/cluster/cluster.h"

#include <algorithm>
#include <map>

#include "preflight/checks/evaluate_launch.h"
#include "preflight/cluster/cluster_differences.h"
#include "preflight/cluster/cluster_verdict.h"
#include "render/terminal/answer_text.h"

namespace inferdiag::core {
namespace {

// All that holds for the model wherever it lies, and nothing of one node's files.
NameMap<std::string> ShapeOf(NameMap<std::string> model) {
  std::erase_if(model, [](const auto& fact) {
    return fact.first != "model" && !fact.first.starts_with("config.") && !fact.first.starts_with("quantized.");
  });
  model["model_source"] = "config";
  return model;
}

class ClusterJudge {
 public:
  ClusterJudge(const Launch& launch, Inspection& inspection, const Request& request, const LaunchRules& rules)
      : launch_(launch), inspection_(inspection), request_(request), rules_(rules) {}

  Preflight Run() {
    CountNodes();
    const std::vector<const ClusterNode*> compared = Compared();
    std::vector<Difference> differences = DifferencesAmongNodes(compared, rules_, request_.language);
    std::vector<std::string> names;
    names.reserve(differences.size());
    for (const Difference& difference : differences) names.push_back(difference.name);
    whole_.SetList("cluster_differences", names);
    whole_.SetNumber("cluster_model_copies", CountModelCopies(compared));

    Preflight result = Combine(JudgeWorkers());
    result.differences = std::move(differences);
    for (const ClusterNode& node : inspection_.nodes()) {
      result.nodes.push_back({node.name, node.problem, node.devices});
      if (!node.problem.empty()) result.verdict = std::max(result.verdict, Verdict::kUnknown);
    }
    return result;
  }

 private:
  struct Counted {
    const ClusterNode* node;
    int64_t devices;
    bool unsure;  // It may have devices that were not seen.
  };

  void CountNodes() {
    NameMap<int64_t> sums;
    std::vector<std::string> uninspected;
    std::vector<std::string> unlisted;
    for (const ClusterNode& node : inspection_.nodes()) {
      const GivenFacts givens = inspection_.FactsOf(launch_, &node).front().front();
      Evaluator evaluator(rules_, givens);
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
      if (shape_.empty() && node.model.contains("model_source")) shape_ = ShapeOf(node.model);
    }
    for (const auto& [fact, sum] : sums) whole_.SetNumber(fact, sum);
    whole_.SetNumber("cluster_nodes", std::ssize(counted_));
    whole_.Set("cluster_uninspected", NodeList(uninspected, request_.language));
    whole_.Set("cluster_unlisted", NodeList(unlisted, request_.language));
  }

  // A head without devices runs no rank, so it is free to differ.
  std::vector<const ClusterNode*> Compared() const {
    std::vector<const ClusterNode*> inspected;
    std::vector<const ClusterNode*> with_devices;
    for (const Counted& it : counted_) {
      if (!it.node->problem.empty()) continue;
      inspected.push_back(it.node);
      if (!it.node->devices.empty() || it.unsure) with_devices.push_back(it.node);
    }
    return with_devices.empty() ? inspected : with_devices;
  }

  std::vector<NodeVerdict> JudgeWorkers() {
    std::vector<Counted> workers = counted_;
    std::erase_if(workers, [](const Counted& it) { return it.node->devices.empty(); });
    if (workers.empty()) {
      for (const ClusterNode* node : Compared()) workers.push_back({node, 0, false});
    }
    const ClusterNode any_node{.name = "?", .problem = "?", .model = shape_};
    if (workers.empty()) return {{any_node.name, JudgeOn(any_node)}};

    std::vector<NodeVerdict> verdicts;
    int64_t fit_nodes = 0;
    int64_t fit_devices = 0;
    for (const Counted& worker : workers) {
      const NodeVerdict& verdict = verdicts.emplace_back(NodeVerdict{worker.node->name, JudgeOn(*worker.node)});
      const bool fit = verdict.result.verdict != Verdict::kFail;
      fit_nodes += fit && worker.devices > 0 ? 1 : 0;
      fit_devices += fit ? worker.devices : std::min(worker.devices, FitDevicesOf(*worker.node));
    }
    whole_.SetNumber("cluster_fit_nodes", fit_nodes);
    whole_.SetNumber("cluster_fit_devices", fit_devices);
    const GivenFacts givens = FactsOn(*workers.front().node).front().front();
    if (Evaluator(rules_, givens)["cluster_may_carry"].Truth() != false) {
      // What is wrong with the launch itself would be so on nodes that were not seen, too.
      const std::vector<Finding> certain = fit_nodes > 0 ? std::vector<Finding>() : JudgeOn(any_node).findings;
      for (NodeVerdict& verdict : verdicts) Soften(verdict.result, certain);
    }
    return verdicts;
  }

  // On a node that fails as a whole, those that would do if all its devices were like them.
  int64_t FitDevicesOf(const ClusterNode& node) {
    constexpr int64_t kMibPerGib = 1024;
    std::map<std::pair<std::string, int64_t>, std::vector<FoundDevice>> kinds;
    for (const FoundDevice& device : node.devices)
      kinds[{device.name, device.free_mib.value_or(0) / kMibPerGib}].push_back(device);
    if (kinds.size() < 2) return 0;
    int64_t fit = 0;
    for (const auto& [kind, devices] : kinds) {
      ClusterNode alike = node;
      for (FoundDevice& device : alike.devices) {
        device.name = devices.front().name;
        device.architecture = devices.front().architecture;
        device.memory_mib = devices.front().memory_mib;
        device.free_mib = devices.front().free_mib;
      }
      if (JudgeOn(alike).verdict != Verdict::kFail) fit += std::ssize(devices);
    }
    return fit;
  }

  std::vector<Alternatives> FactsOn(ClusterNode node) {
    // It will download what another node already has.
    if (const auto missing = node.model.find("model_missing"); missing != node.model.end() && missing->second == "hub")
      node.model.insert(shape_.begin(), shape_.end());
    std::vector<Alternatives> kinds = inspection_.FactsOf(launch_, &node);
    for (Alternatives& alternatives : kinds) {
      for (GivenFacts& givens : alternatives) givens.facts.insert(whole_.facts.begin(), whole_.facts.end());
    }
    return kinds;
  }

  Preflight JudgeOn(const ClusterNode& node) { return Judge(FactsOn(node), request_, rules_); }

  const Launch& launch_;
  Inspection& inspection_;
  const Request& request_;
  const LaunchRules& rules_;
  std::vector<Counted> counted_;
  NameMap<std::string> shape_;  // Of the first copy of the model.
  GivenFacts whole_;
};

}  // namespace

Preflight JudgeOnCluster(const Launch& launch, Inspection& inspection, const Request& request,
                         const LaunchRules& rules) {
  return ClusterJudge(launch, inspection, request, rules).Run();
}

}  // namespace inferdiag::core
