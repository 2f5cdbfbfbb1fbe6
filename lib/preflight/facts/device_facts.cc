#include "preflight/facts/device_facts.h"

#include <algorithm>

#include "hardware/probe_output.h"
#include "hardware/probing.h"

namespace inferdiag::core {
namespace {

std::optional<int64_t> BytesOf(std::optional<int64_t> mib) { return mib ? std::optional(*mib << 20) : std::nullopt; }

// A server's display adapter may be of another vendor.
std::vector<FoundDevice> OfMainVendor(std::vector<FoundDevice> devices, std::string vendor) {
  NameMap<int64_t> memory;
  for (const FoundDevice& device : devices) memory[device.vendor] += device.memory_mib.value_or(1);
  if (!memory.empty() && !memory.contains(vendor)) {
    vendor = std::ranges::max_element(memory, {}, [](const auto& entry) { return entry.second; })->first;
  }
  std::erase_if(devices, [&](const FoundDevice& device) { return device.vendor != vendor; });
  return devices;
}

// Says which devices the process sees, unless a variable that decides it is hidden.
std::optional<Visible> VisibleIn(const GivenFacts& givens, std::vector<FoundDevice> devices, const Vendor* vendor) {
  if (vendor == nullptr) return Visible{.devices = std::move(devices)};
  Environment environment;
  for (const Vendor::Visibility& step : vendor->visibility) {
    for (const std::string& name : step.variables) {
      const auto given = givens.facts.find("env." + name);
      if (given == givens.facts.end()) continue;
      if (given->second.value.hidden()) return std::nullopt;
      environment[name] = given->second.value.Text().value_or("");
    }
  }
  return VisibleOf(std::move(devices), *vendor, environment);
}

// Gives their number, and returns those that the launch may use.
std::vector<FoundDevice> CountDevices(const std::vector<FoundDevice>& all, bool counted, const Vendor* vendor,
                                      GivenFacts& givens) {
  const std::optional<Visible> visible = VisibleIn(givens, all, vendor);
  if (counted) givens.SetNumber("host_devices", std::ssize(all));
  if (!visible) {
    givens.facts["visible_devices"] = givens.facts["listed_devices"] = {Value::Hidden()};
    return all;
  }
  // Each slice of a device counts as one, and the tools' tables do not list them all.
  const bool sliced = std::ranges::any_of(all, &FoundDevice::mig) && visible->variable.empty();
  if (counted && !sliced) givens.SetNumber("visible_devices", std::ssize(visible->devices));
  if (visible->variable.empty()) return all;
  givens.Set("visibility_variable", visible->variable);
  givens.SetNumber("listed_devices", static_cast<int64_t>(visible->listed));
  for (const std::string name : {"visible_devices", "listed_devices"}) {
    if (givens.facts.contains(name)) givens.facts[name].evidence = givens.facts["env." + visible->variable].evidence;
  }
  return visible->devices.empty() || visible->by_unknown_ids ? all : visible->devices;
}

Alternatives AlternativesFor(const FoundDevice& device, const DeviceCatalog& hardware, GivenFacts givens) {
  // A slice has less memory than its device.
  const std::optional<int64_t> memory = device.mig ? std::nullopt : device.memory_mib;
  std::vector<Reading> readings = hardware.Resolve(device.name, device.vendor, memory);
  if (readings.empty()) readings = hardware.Resolve(device.architecture, device.vendor, memory);
  givens.Set("vendor", device.vendor);
  givens.Set("device", device.name);
  givens.SetNumber("device_bytes", BytesOf(memory));
  givens.SetTruth("mig", device.mig);
  givens.SetTruth("memory_assumed", !memory);
  if (readings.empty()) {
    if (!device.name.empty()) givens.Set("near_devices", Join(hardware.NearMatches(device.name), ", "));
    return {std::move(givens)};
  }
  Alternatives alternatives;
  for (Reading& reading : readings) {
    if (device.mig) reading.memory_mib.reset();
    GivenFacts& facts = alternatives.emplace_back(givens);
    GiveReading(reading, hardware, facts);
    if (reading.device == nullptr) facts.Set("device", device.name);
  }
  return alternatives;
}

// Chips of one model differ by a few per cent, so each model counts once, with its least memory.
std::vector<FoundDevice> KindsAmong(const std::vector<FoundDevice>& devices) {
  std::vector<FoundDevice> kinds;
  for (const FoundDevice& device : devices) {
    const auto kind = std::ranges::find(kinds, device.name, &FoundDevice::name);
    if (kind == kinds.end()) {
      kinds.push_back(device);
    } else if (device.memory_mib && device.memory_mib < kind->memory_mib) {
      kind->memory_mib = device.memory_mib;
    }
  }
  return kinds;
}

std::vector<Alternatives> WithNamedDevice(const Request& request, const LaunchRules& rules, GivenFacts givens) {
  const DeviceCatalog& hardware = rules.hardware();
  const FoundDevice named{.name = request.device, .memory_mib = request.memory_mib};
  std::vector<FoundDevice> all(static_cast<size_t>(request.count.value_or(1)), named);
  for (size_t index = 0; index < all.size(); ++index) all[index].index = static_cast<int64_t>(index);
  Alternatives alternatives = AlternativesFor(named, hardware, std::move(givens));
  for (GivenFacts& facts : alternatives) {
    CountDevices(all, request.count.has_value(), hardware.VendorNamed(Evaluator(rules, facts).TextOf("vendor")), facts);
  }
  return {alternatives};
}

}  // namespace

void GiveReading(const Reading& reading, const DeviceCatalog& hardware, GivenFacts& givens) {
  const Architecture& architecture = *reading.architecture;
  for (const auto& [name, value] : architecture.facts) givens.Set(name, value);
  givens.Set("vendor", architecture.vendor);
  givens.Set("device", reading.name());
  givens.Set("architecture", architecture.name);
  givens.Set("family", architecture.family);
  givens.SetNumber("device_bytes", BytesOf(reading.memory_mib));
  for (const DataType& type : hardware.types()) {
    if (const std::optional<Nativeness> it = NativenessOf(type, architecture))
      givens.SetTruth("native." + type.id, it->native);
  }
}

std::vector<Alternatives> WithDevices(const Request& request, const Inventory* machine, const LaunchRules& rules,
                                      GivenFacts givens) {
  if (machine == nullptr) return WithNamedDevice(request, rules, std::move(givens));
  const DeviceCatalog& hardware = rules.hardware();
  for (const auto& [name, fact] : machine->facts) givens.facts.emplace(name, GivenFacts::Given{Value(TextOf(fact))});
  const std::vector<FoundDevice> all = OfMainVendor(machine->devices, Evaluator(rules, givens).TextOf("vendor"));
  if (all.empty()) {
    givens.Set("probe_problem", Join(machine->problems, "; "));
    if (machine->problems.empty()) givens.SetNumber("host_devices", 0);
    return {{std::move(givens)}};
  }
  std::vector<FoundDevice> used = CountDevices(all, true, hardware.VendorNamed(all.front().vendor), givens);
  const std::optional<int64_t> needed = Evaluator(rules, givens)["devices_needed"].Integer();
  // A container numbers its devices afresh, and CUDA puts the fastest first.
  const bool in_order = !givens.facts.contains("container.image") && KindsAmong(used).size() == 1 &&
                        !Evaluator(rules, givens)["visible_devices"].hidden();
  const bool which_is_known = needed >= std::ssize(used) || (in_order && needed > 0);
  if (which_is_known) {
    used.resize(std::min(used.size(), static_cast<size_t>(needed.value_or(0))));
    const FoundDevice& fullest = *std::ranges::min_element(used, {}, &FoundDevice::free_mib);
    // A saved output shows what was running then, which may be the very server that this launch replaces.
    if (request.devices_from.empty() && !fullest.mig) givens.SetNumber("device_free_bytes", BytesOf(fullest.free_mib));
  }

  std::vector<Alternatives> kinds;
  for (const FoundDevice& kind : KindsAmong(used)) {
    if (kinds.empty() || which_is_known) kinds.emplace_back();
    for (GivenFacts& facts : AlternativesFor(kind, hardware, givens)) kinds.back().push_back(std::move(facts));
  }
  return kinds;
}

Inventory ListDevices(const Request& request, const LaunchRules& rules) {
  const DeviceCatalog& hardware = rules.hardware();
  const bool saved = !request.devices_from.empty();
  Inventory inventory = saved ? ReadSavedProbe(request.devices_from, hardware.probes())
                              : ProbeThisMachine(hardware, request.probe_timeout);
  if (!saved) HideInvisible(inventory, hardware);
  for (FoundDevice& device : inventory.devices) {
    std::vector<Reading> readings = hardware.Resolve(device.name, device.vendor, device.memory_mib);
    if (readings.empty()) readings = hardware.Resolve(device.architecture, device.vendor, device.memory_mib);
    const auto agrees = [&](const Reading& it) { return it.architecture == readings.front().architecture; };
    if (!readings.empty() && std::ranges::all_of(readings, agrees))
      device.architecture = readings.front().architecture->name;
  }
  inventory.knowledge_version = rules.version();
  inventory.language = request.language;
  return inventory;
}

}  // namespace inferdiag::core
