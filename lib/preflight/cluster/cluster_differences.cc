#include "preflight/cluster/cluster_differences.h"

#include <absl/strings/str_format.h>
#include <algorithm>
#include <set>

#include "base/environment.h"
#include "base/hash.h"
#include "preflight/cluster/fact_differences.h"
#include "secrets/secrets.h"

namespace inferdiag::core {
namespace {

using Nodes = std::vector<const ClusterNode*>;
using Size = std::optional<int64_t> FoundDevice::*;

constexpr std::string_view kConfig = "config.";

std::optional<int64_t> SmallestSize(const ClusterNode& node, Size size) {
  return node.devices.empty() ? std::nullopt : (*std::ranges::min_element(node.devices, {}, size)).*size;
}

// Memory sizes differ by a few per cent even between equal, idle devices. So a size that is only a little above another
// node's size is replaced by that size.
void AddSizes(const std::string& fact, Size size, const Nodes& nodes, std::vector<NodeFacts>& compared) {
  constexpr int64_t kLeastToleranceMib = 1024;
  constexpr int64_t kPartsOfDevice = 20;
  std::vector<std::pair<int64_t, size_t>> sizes;
  for (size_t at = 0; at < nodes.size(); ++at) {
    if (const std::optional<int64_t> mib = SmallestSize(*nodes[at], size)) sizes.emplace_back(*mib, at);
  }
  std::ranges::sort(sizes);
  int64_t shown = sizes.empty() ? 0 : sizes.front().first;
  for (const auto& [mib, at] : sizes) {
    const int64_t total_mib = SmallestSize(*nodes[at], &FoundDevice::memory_mib).value_or(0);
    if (mib - shown > std::max(kLeastToleranceMib, total_mib / kPartsOfDevice)) shown = mib;
    compared[at].facts[fact] = std::to_string(shown);
  }
}

// Empty if the node has no config.
std::string ConfigDigest(const ClusterNode& node) {
  uint64_t hash = kHashSeed;
  for (const auto& [name, text] : node.model) {
    if (name.starts_with(kConfig)) hash = StableHash(text, StableHash(name, hash));
  }
  return hash == kHashSeed ? "" : absl::StrFormat("%08x", hash >> 32U);
}

// The first few keys in which the configs differ. They tell the user more than two different digests do.
std::set<std::string> DifferingConfigKeys(Nodes nodes) {
  constexpr size_t kMostKeys = 3;
  std::erase_if(nodes, [](const ClusterNode* node) { return ConfigDigest(*node).empty(); });
  std::set<std::string> keys;
  const auto add_unshared = [&](const ClusterNode& one, const ClusterNode& other) {
    for (const auto& [name, text] : one.model) {
      if (keys.size() < kMostKeys && name.starts_with(kConfig) && ValueIn(other.model, name) != text) keys.insert(name);
    }
  };
  for (const ClusterNode* node : nodes) {
    add_unshared(*node, *nodes.front());
    add_unshared(*nodes.front(), *node);
  }
  return keys;
}

std::string ConfigSummary(const ClusterNode& node, const std::set<std::string>& keys) {
  constexpr size_t kMostValueBytes = 40;
  std::string summary = ConfigDigest(node);
  for (const std::string& key : keys) {
    const auto found = node.model.find(key);
    if (found != node.model.end())
      summary += absl::StrFormat(" %s=%s", key.substr(kConfig.size()), Head(found->second, kMostValueBytes));
  }
  return summary;
}

std::string FilesSummary(const ClusterNode& node) {
  std::vector<std::string> parts;
  for (const std::string_view fact : {"weight_files", "checkpoint_bytes"}) {
    if (node.model.contains(fact)) parts.push_back(absl::StrFormat("%s=%s", fact, ValueIn(node.model, fact)));
  }
  for (const std::string_view fact : {"missing_shards", "truncated_shards", "pointer_shards"}) {
    const std::string shards = ValueIn(node.model, fact);
    if (!shards.empty()) parts.push_back(absl::StrFormat("%s=%d", fact, Split(shards, ',').size()));
  }
  return Join(parts, " ");
}

NodeFacts ComparedFacts(const ClusterNode& node, const std::set<std::string>& differing_keys) {
  NodeFacts compared{node.name, node.facts};
  std::erase_if(compared.facts, [](const auto& fact) { return IsSecret(fact.first, fact.second); });
  std::set<std::string> names;
  for (const FoundDevice& device : node.devices) names.insert(device.name);
  const auto add = [&](const std::string& fact, std::string text) {
    if (!text.empty()) compared.facts[fact] = std::move(text);
  };
  add("device", Join({names.begin(), names.end()}, ", "));
  add("device_count", std::to_string(node.devices.size()));
  add("model_config", ConfigSummary(node, differing_keys));
  add("model_files", FilesSummary(node));
  return compared;
}

}  // namespace

std::vector<Difference> DifferencesAmongNodes(const Nodes& nodes, const LaunchRules& rules, Language language) {
  const std::set<std::string> differing_keys = DifferingConfigKeys(nodes);
  std::vector<NodeFacts> compared;
  compared.reserve(nodes.size());
  for (const ClusterNode* node : nodes) compared.push_back(ComparedFacts(*node, differing_keys));
  AddSizes("device_memory_mib", &FoundDevice::memory_mib, nodes, compared);
  AddSizes("device_free_mib", &FoundDevice::free_mib, nodes, compared);
  return FindFactDifferences(compared, rules.consistency_rules(), language);
}

int64_t CountModelCopies(const Nodes& nodes) {
  std::set<std::string> configs;
  std::set<std::string> sizes;
  for (const ClusterNode* node : nodes) {
    configs.insert(ConfigDigest(*node));
    // This is set only for a complete copy. A node may have just the shards of its own pipeline stage.
    sizes.insert(ValueIn(node->model, "checkpoint_bytes"));
  }
  configs.erase("");
  sizes.erase("");
  return std::max(std::ssize(configs), std::ssize(sizes));
}

}  // namespace inferdiag::core
