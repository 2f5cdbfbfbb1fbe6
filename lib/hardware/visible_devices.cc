#include "hardware/visible_devices.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

std::vector<std::string> IdsIn(std::string_view value, const Pattern& item) {
  std::vector<std::string> ids;
  for (std::optional<Match> match; ids.size() < limits::kDevices && (match = item.MatchStartOf(value));) {
    if (match->end == 0) break;
    ids.emplace_back((*match)["id"]);
    value.remove_prefix(match->end);
  }
  return ids;
}

void KeepListedDevices(const std::vector<std::string>& ids, VisibleDevices& visible) {
  const std::vector<FoundDevice> all = std::exchange(visible.devices, {});
  visible.listed = ids.size();
  for (const std::string& id : ids) {
    const std::optional<int64_t> index = ParseInteger(id);
    auto found = std::ranges::find_if(all, [&](const FoundDevice& device) {
      return index ? &device - all.data() == *index : !device.uuid.empty() && device.uuid.starts_with(id);
    });
    if (found == all.end() && !index && !all.empty() && (all.front().uuid.empty() || all.front().mig)) {
      visible.has_unknown_ids = true;
      found = all.begin();
    } else if (found == all.end() || std::ranges::count(visible.devices, found->index, &FoundDevice::index) > 0) {
      return;
    }
    visible.devices.push_back(*found);
  }
}

}  // namespace

VisibleDevices FilterVisibleDevices(std::vector<FoundDevice> devices, const Vendor& vendor,
                                    const Environment& environment) {
  VisibleDevices visible{.devices = std::move(devices)};
  for (const Vendor::Visibility& step : vendor.visibility) {
    const auto variable =
        std::ranges::find_if(step.variables, [&](const std::string& name) { return environment.contains(name); });
    if (variable == step.variables.end()) continue;
    visible.variable = *variable;
    KeepListedDevices(IdsIn(environment.at(*variable), step.item), visible);
  }
  return visible;
}

void RemoveInvisibleDevices(Inventory& inventory, const DeviceCatalog& catalog) {
  const Environment environment = EnvironmentOfProcess();
  const std::vector<FoundDevice> all = std::exchange(inventory.devices, {});
  for (const Vendor& vendor : catalog.vendors()) {
    std::vector<FoundDevice> own = all;
    std::erase_if(own, [&](const FoundDevice& device) { return device.vendor != vendor.id; });
    for (FoundDevice& device : FilterVisibleDevices(own, vendor, environment).devices) {
      inventory.devices.push_back(std::move(device));
    }
  }
  inventory.hidden = std::max<int64_t>(std::ssize(all) - std::ssize(inventory.devices), 0);
}

}  // namespace inferdiag::core
