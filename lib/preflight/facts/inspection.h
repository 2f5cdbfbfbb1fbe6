#pragma once

#include <optional>
#include <vector>

#include "base/environment.h"
#include "launch/launch.h"
#include "preflight/facts/device_facts.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// Gathers the facts about one request's launches. The devices are probed once, and a model is read once, however many
// corrections are tried.
class Inspection {
 public:
  Inspection(const Request& request, const LaunchRules& rules);

  // Never empty: a command of no known engine is a launch too.
  const std::vector<Launch>& launches() const { return launches_; }

  // None unless the request is about a cluster.
  const std::vector<ClusterNode>& nodes() const { return survey_.empty() ? request_.nodes : survey_; }

  // On `node`, or else on the devices that the request names or this machine has.
  std::vector<Alternatives> FactsOf(const Launch& launch, const ClusterNode* node = nullptr);

 private:
  GivenFacts WrittenIn(const Launch& launch) const;
  void Overrule(GivenFacts& givens) const;
  void GiveFlagFile(const Launch& launch, GivenFacts& givens) const;
  void GiveModel(const Launch& launch, GivenFacts& givens);
  const Inventory* MachineFor(const Launch& launch);

  const Request& request_;
  const LaunchRules& rules_;
  bool inspects_;
  Environment host_;
  std::vector<Launch> launches_;
  std::optional<Inventory> machine_;
  std::vector<ClusterNode> survey_;  // This machine, if it is the request's node.
  NameMap<NameMap<GivenFacts::Given>> models_;
};

}  // namespace inferdiag::core
