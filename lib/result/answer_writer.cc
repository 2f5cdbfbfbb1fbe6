#include "result/answer_writer.h"

#include "result/report_writer.h"

namespace inferdiag::core {
namespace {

JsonOut WriteSupport(std::optional<Support> verdict) { return verdict ? JsonOut(NameOf(*verdict)) : JsonOut(); }

JsonOut WriteLayer(const Compatibility::Layer& layer) {
  return {{"verdict", WriteSupport(layer.verdict)},
          {"reason", OrNull(layer.reason)},
          {"findings", List(layer.findings, WriteFinding)}};
}

JsonOut WriteReading(const Compatibility::Reading& reading) {
  JsonOut types = JsonOut::object();
  for (const Compatibility::Type& type : reading.types) {
    types[type.name] = {
        {"native", OrNull(type.native)}, {"evidence", OrNull(type.evidence)}, {"sources", type.sources}};
  }
  return {{"name", reading.name},
          {"vendor", reading.vendor},
          {"architecture", reading.architecture},
          {"family", OrNull(reading.family)},
          {"devices", reading.devices},
          {"memory_mib", reading.memory_mib},
          {"evidence", OrNull(reading.evidence)},
          {"verdict", WriteSupport(reading.verdict)},
          {"native", OrNull(reading.native)},
          {"reason", OrNull(reading.reason)},
          {"layers",
           {{"silicon", WriteLayer(reading.silicon)},
            {"toolkit", WriteLayer(reading.toolkit)},
            {"engine", WriteLayer(reading.engine)}}},
          {"types", types},
          {"sources", reading.sources}};
}

JsonOut WriteDevice(const FoundDevice& device) {
  return {{"index", device.index},
          {"vendor", device.vendor},
          {"name", OrNull(device.name)},
          {"architecture", OrNull(device.architecture)},
          {"uuid", OrNull(device.uuid)},
          {"memory_mib", OrNull(device.memory_mib)},
          {"free_mib", OrNull(device.free_mib)},
          {"mig", device.mig}};
}

JsonOut WriteMemory(const Memory& memory) {
  JsonOut json;
  for (const auto& [name, fact] : Memory::kFigures) {
    const auto figure = memory.figures.find(name);
    json[std::string(name)] = figure == memory.figures.end() ? JsonOut() : JsonOut(figure->second);
  }
  json["arithmetic"] = memory.arithmetic;
  return json;
}

JsonOut WriteSkipped(const Preflight::Skipped& check) { return {{"id", check.id}, {"reason", check.reason}}; }

JsonOut WriteNode(const Preflight::Node& node) {
  return {{"name", node.name}, {"problem", OrNull(node.problem)}, {"devices", List(node.devices, WriteDevice)}};
}

}  // namespace

JsonOut MembersOf(const Preflight& preflight) {
  return {{"verdict", NameOf(preflight.verdict)},
          {"findings", List(preflight.findings, WriteFinding)},
          {"skipped", List(preflight.skipped, WriteSkipped)},
          {"memory", preflight.memory ? WriteMemory(*preflight.memory) : JsonOut()},
          {"nodes", List(preflight.nodes, WriteNode)},
          {"differences", List(preflight.differences, WriteDifference)},
          {"facts", WriteFacts(preflight.facts)},
          {"suggested_command", OrNull(preflight.suggested_command)}};
}

JsonOut MembersOf(const Compatibility& compatibility) {
  return {{"device", compatibility.device},
          {"verdict", WriteSupport(compatibility.verdict)},
          {"native", OrNull(compatibility.native)},
          {"reason", OrNull(compatibility.reason)},
          {"readings", List(compatibility.readings, WriteReading)},
          {"near_matches", compatibility.near_matches},
          {"facts", WriteFacts(compatibility.facts)}};
}

JsonOut MembersOf(const Inventory& inventory) {
  return {{"devices", List(inventory.devices, WriteDevice)},
          {"hidden", inventory.hidden},
          {"problems", inventory.problems},
          {"facts", WriteFacts(inventory.facts)}};
}

JsonOut MembersOf(const ModelSummary& model) {
  return {{"path", model.path},
          {"parameters", OrNull(model.parameters)},
          {"weight_bytes", OrNull(model.weight_bytes)},
          {"kv_bytes_per_token", OrNull(model.kv_bytes_per_token)},
          {"missing_shards", model.missing_shards},
          {"truncated_shards", model.truncated_shards},
          {"pointer_shards", model.pointer_shards},
          {"facts", WriteFacts(model.facts)}};
}

}  // namespace inferdiag::core
