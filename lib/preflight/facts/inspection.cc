#include "preflight/facts/inspection.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "hardware/probe_output.h"
#include "hardware/probing.h"
#include "launch/launch_reader.h"
#include "log/lines/normalize.h"
#include "preflight/cluster/cluster_survey.h"
#include "preflight/facts/host_facts.h"
#include "preflight/facts/launch_facts.h"
#include "preflight/facts/model_facts.h"

namespace inferdiag::core {
namespace {

void Require(bool holds, const std::string& otherwise) {
  if (!holds) throw Error(Error::Kind::kInvalidArgument, otherwise);
}

}  // namespace

Inspection::Inspection(const Request& request, const LaunchRules& rules)
    : request_(request),
      rules_(rules),
      inspects_(request.may_inspect && request.device.empty() && request.devices_from.empty() && request.nodes.empty()),
      host_(request.may_inspect ? EnvironmentOfProcess() : Environment()) {
  if (request.may_inspect) {
    const bool only_compares = !request.nodes.empty() && request.launch.empty();
    Require(only_compares || request.launch.empty() != request.command.empty(),
            "give either a command or a launch file");
    Require(request.device.empty() || request.devices_from.empty(), "give either a device or a saved output");
    Require(!request.device.empty() || (!request.count && !request.memory_mib), "a count or a size needs a device");
    Require(request.nodes.empty() || (request.device.empty() && request.devices_from.empty()),
            "the nodes of a cluster have their own devices");
  }
  launches_ = request.launch.empty()
                  ? LaunchesInCommand(request.command, rules.engines())
                  : LaunchesInText(request.launch, ReadNormalizedDocument(request.launch, limits::kLaunchBytes),
                                   rules.engines());
  if (!request.engine.empty() && !launches_.empty()) {
    std::erase_if(launches_, [&](const Launch& launch) { return !request.engine.starts_with(launch.engine->id); });
    Require(!launches_.empty(), "the launch is of another engine than " + request.engine);
  }
  if (launches_.empty()) launches_.emplace_back();
  if (!request.devices_from.empty()) machine_ = ReadSavedProbe(request.devices_from, rules.hardware().probes());
  if (!request.nodes.empty() && request.nodes.front().here) {
    GivenFacts givens = WrittenIn(launches_.front());
    GiveSoftware(request, rules, givens);
    Overrule(givens);
    survey_.push_back(SurveyThisMachine(request.nodes.front(), launches_.front(), givens, request, rules));
  }
}

void Inspection::GiveFlagFile(const Launch& launch, GivenFacts& givens) const {
  if (launch.engine == nullptr || launch.engine->config_flag.empty()) return;
  const auto named = std::ranges::find(launch.arguments, launch.engine->config_flag, &Option::name);
  if (named == launch.arguments.end()) return;
  std::string path = HostPathOf(named->value.text, launch, ValueIn(host_, "HOME"));
  // A script is often run from its own folder.
  if (!SizeOfFile(path) && !path.empty()) path = PathIn(FolderOf(launch.file), path);
  if (!request_.may_inspect || !SizeOfFile(path)) {
    givens.Set("unread_flag_file", named->value.text);
    givens.flags_hidden = true;
    return;
  }
  for (const Option& flag : ReadFlagFile(path, *launch.engine)) GiveFlag(flag, path, rules_, givens);
}

void Inspection::GiveModel(const Launch& launch, GivenFacts& givens) {
  const auto [model, unread] = models_.try_emplace(Evaluator(rules_, givens).TextOf("model"));
  if (unread) {
    GivenFacts with_model = givens;
    if (request_.config) {
      GiveModelConfig(*request_.config, rules_, with_model);
    } else if (!request_.model.empty()) {
      GiveModelAt(request_.model, rules_, with_model);
      // It stands for the model's shape, and may not be the copy that the launch loads.
      with_model.Set("model_source", "config");
    } else if (request_.may_inspect) {
      GiveModelOf(launch, host_, rules_, with_model);
    }
    std::erase_if(with_model.facts, [&](const auto& fact) { return givens.facts.contains(fact.first); });
    model->second = std::move(with_model.facts);
  }
  givens.facts.insert(model->second.begin(), model->second.end());
}

const Inventory* Inspection::MachineFor(const Launch& launch) {
  if (inspects_ && (launch.elsewhere || (launch.engine == nullptr && request_.engine.empty()))) return nullptr;
  if (inspects_ && !machine_) machine_ = ProbeThisMachine(rules_.hardware(), request_.probe_timeout);
  return machine_ ? &*machine_ : nullptr;
}

void Inspection::Overrule(GivenFacts& givens) const {
  for (const auto& [name, text] : request_.facts) givens.facts[name] = {Value(text)};
}

GivenFacts Inspection::WrittenIn(const Launch& launch) const {
  GivenFacts givens;
  givens.Set("occasion", "preflight");
  GiveFlagFile(launch, givens);
  GiveLaunch(launch, rules_, givens);
  // An example may give its facts and no command.
  if (!request_.may_inspect && request_.command.empty()) givens.flags_hidden = false;
  givens.SetNumber("launches", std::ssize(launches_));
  givens.open_ended = givens.open_ended || (launch.conditional && launches_.size() > 1);
  givens.SetTruth("open_ended", givens.open_ended);
  return givens;
}

std::vector<Alternatives> Inspection::FactsOf(const Launch& launch, const ClusterNode* node) {
  GivenFacts givens = WrittenIn(launch);
  const bool here = inspects_ && !launch.container && !launch.elsewhere;
  if (here) GiveThisMachine(launch, host_, rules_, givens);
  if (node != nullptr) GiveNode(*node, launch, host_, rules_, givens);
  GiveSoftware(request_, rules_, givens);
  Overrule(givens);
  SettleEngineVersion(rules_, givens);
  Overrule(givens);
  if (node == nullptr || request_.config || !request_.model.empty()) {
    GiveModel(launch, givens);
  } else {
    GiveModelOn(*node, rules_, givens);
  }
  if (request_.may_inspect) GiveRankTable(launch, host_, here, rules_, givens);

  const Inventory of_node = node == nullptr ? Inventory() : InventoryOf(*node);
  const Inventory* machine = node != nullptr && node->problem.empty() ? &of_node : MachineFor(launch);
  std::vector<Alternatives> kinds = WithDevices(request_, machine, rules_, std::move(givens));
  for (Alternatives& alternatives : kinds) {
    for (GivenFacts& facts : alternatives) Overrule(facts);
  }
  return kinds;
}

}  // namespace inferdiag::core
