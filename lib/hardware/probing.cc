#include "hardware/probing.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/formatted.h"
#include "base/limits.h"
#include "hardware/probe_output.h"
#include "hardware/tool.h"
#include "log/lines/normalize.h"

namespace inferdiag::core {
namespace {

Inventory AskTool(std::vector<std::string> command, const DeviceCatalog& catalog, Deadline deadline) {
  constexpr size_t kQuotedBytes = 200;
  const std::string tool(NameOfFile(command.front()));
  try {
    const ToolOutput output = RunTool(std::move(command), deadline);
    if (output.timed_out) return {.problems = {tool + ": no answer within the time limit"}};
    const std::string plain = NormalizeText(output.text);
    const std::string_view text = Trim(plain);
    Inventory found = ReadProbeOutput(text, catalog.probes());
    if (!found.devices.empty()) return found;
    const std::string said = ValidUtf8(Head(text.substr(0, text.find('\n')), kQuotedBytes));
    return {.problems = {Formatted("%s: %s", tool, said.empty() ? "printed nothing" : said)}};
  } catch (const Error& error) {
    return {.problems = {Formatted("%s: %s", tool, error.what())}};
  }
}

Inventory AskVendor(const Vendor& vendor, const DeviceCatalog& catalog, const Environment& environment,
                    Deadline deadline) {
  Inventory first_failure;
  for (std::vector<std::string> command : vendor.commands) {
    command.front() = FindProgram(command.front(), environment, vendor.folders);
    if (command.front().empty()) continue;
    Inventory found = AskTool(std::move(command), catalog, deadline);
    if (!found.devices.empty()) return found;
    if (first_failure.problems.empty()) first_failure = std::move(found);
    if (std::chrono::steady_clock::now() >= deadline) break;
  }
  return first_failure;
}

std::vector<std::string> IdsIn(std::string_view value, const Pattern& item) {
  std::vector<std::string> ids;
  for (std::optional<Match> match; ids.size() < limits::kDevices && (match = item.MatchStartOf(value));) {
    if (match->end == 0) break;
    ids.emplace_back((*match)["id"]);
    value.remove_prefix(match->end);
  }
  return ids;
}

void Narrow(const std::vector<std::string>& ids, Visible& visible) {
  const std::vector<FoundDevice> all = std::exchange(visible.devices, {});
  visible.listed = ids.size();
  for (const std::string& id : ids) {
    const std::optional<int64_t> index = ParseInteger(id);
    auto found = std::ranges::find_if(all, [&](const FoundDevice& device) {
      return index ? &device - all.data() == *index : !device.uuid.empty() && device.uuid.starts_with(id);
    });
    if (found == all.end() && !index && !all.empty() && (all.front().uuid.empty() || all.front().mig)) {
      visible.by_unknown_ids = true;
      found = all.begin();
    } else if (found == all.end() || std::ranges::count(visible.devices, found->index, &FoundDevice::index) > 0) {
      return;
    }
    visible.devices.push_back(*found);
  }
}

}  // namespace

Inventory ProbeThisMachine(const DeviceCatalog& catalog, std::chrono::milliseconds time_limit) {
  const Deadline deadline = std::chrono::steady_clock::now() + time_limit;
  const Environment environment = EnvironmentOfProcess();
  Inventory inventory;
  std::vector<const Vendor*> installed;
  for (const Vendor& vendor : catalog.vendors()) {
    const auto is_here = [&](const auto& command) {
      return !FindProgram(command.front(), environment, vendor.folders).empty();
    };
    if (std::ranges::any_of(vendor.commands, is_here)) installed.push_back(&vendor);
  }
  for (ptrdiff_t left = std::ssize(installed); const Vendor* vendor : installed) {
    // Each has its share of the time, so that one stuck tool does not hide the others' devices.
    const Deadline now = std::chrono::steady_clock::now();
    Inventory found = AskVendor(*vendor, catalog, environment, now + (deadline - now) / left--);
    inventory.problems.insert(inventory.problems.end(), found.problems.begin(), found.problems.end());
    // One vendor's tool may also be installed under another's name.
    if (found.devices.empty() ||
        std::ranges::count(inventory.devices, found.devices.front().vendor, &FoundDevice::vendor) > 0) {
      continue;
    }
    inventory.devices.insert(inventory.devices.end(), found.devices.begin(), found.devices.end());
    inventory.facts.merge(found.facts);
  }
  return inventory;
}

Visible VisibleOf(std::vector<FoundDevice> devices, const Vendor& vendor, const Environment& environment) {
  Visible visible{.devices = std::move(devices)};
  for (const Vendor::Visibility& step : vendor.visibility) {
    const auto variable =
        std::ranges::find_if(step.variables, [&](const std::string& name) { return environment.contains(name); });
    if (variable == step.variables.end()) continue;
    visible.variable = *variable;
    Narrow(IdsIn(environment.at(*variable), step.item), visible);
  }
  return visible;
}

void HideInvisible(Inventory& inventory, const DeviceCatalog& catalog) {
  const Environment environment = EnvironmentOfProcess();
  const std::vector<FoundDevice> all = std::exchange(inventory.devices, {});
  for (const Vendor& vendor : catalog.vendors()) {
    std::vector<FoundDevice> own = all;
    std::erase_if(own, [&](const FoundDevice& device) { return device.vendor != vendor.id; });
    for (FoundDevice& device : VisibleOf(own, vendor, environment).devices) {
      inventory.devices.push_back(std::move(device));
    }
  }
  inventory.hidden = std::max<int64_t>(std::ssize(all) - std::ssize(inventory.devices), 0);
}

}  // namespace inferdiag::core
