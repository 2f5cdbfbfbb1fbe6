#include <algorithm>

#include "render/view/figures.h"

namespace inferdiag::core::render {
namespace {

constexpr double kMib = 1 << 20;

std::optional<double> FigureOf(const Memory& memory, std::string_view name) {
  const auto found = memory.figures.find(name);
  if (found == memory.figures.end()) return std::nullopt;
  return std::max(0.0, static_cast<double>(found->second));
}

// The memory that one rank would use on a device. The budget is scaled to the capacity of this device.
MemoryBars::Bar BarOf(std::string label, double capacity, double free, const Memory& memory,
                      const Translator& translate) {
  const auto figure = [&](std::string_view name) { return FigureOf(memory, name).value_or(0); };
  MemoryBars::Bar bar{.label = std::move(label),
                      .capacity = capacity,
                      .in_use = std::max(0.0, capacity - free),
                      .weights = figure("weight_bytes"),
                      .overhead = figure("overhead_bytes"),
                      .request = figure("context_bytes")};
  if (figure("budget_bytes") > 0 && figure("device_bytes") > 0) {
    bar.budget = figure("budget_bytes") * capacity / figure("device_bytes");
  }
  const double needed = bar.weights + bar.overhead + bar.request;
  const double room = std::min(free, bar.budget.value_or(free));
  bar.spare = std::max(0.0, std::min(room - needed, figure("cache_bytes") - bar.request));
  bar.tone = needed > room ? Tone::kError : Tone::kNeutral;
  const bool is_whole = FigureOf(memory, "overhead_bytes") && FigureOf(memory, "context_bytes");
  bar.summary = needed > 0 ? translate(is_whole ? messages::kNeeds : messages::kNeedsAtLeast, InBinaryUnits(needed),
                                       InBinaryUnits(room))
                           : translate(messages::kFree, InBinaryUnits(free));
  return bar;
}

MemoryBars BarsOfNodes(const Preflight& preflight, const Translator& translate) {
  MemoryBars memory;
  const Memory figures = preflight.memory.value_or(Memory());
  for (const Preflight::Node& node : preflight.nodes) {
    for (const FoundDevice& device : node.devices) {
      if (device.memory_mib.value_or(0) == 0) continue;
      const double capacity = static_cast<double>(device.memory_mib.value_or(0)) * kMib;
      const double free = device.free_mib ? static_cast<double>(*device.free_mib) * kMib : capacity;
      memory.bars.push_back(BarOf(translate.Join({node.name, translate(messages::kDevice, device.index)}), capacity,
                                  free, figures, translate));
    }
  }
  return memory;
}

int64_t RanksOf(const NameMap<Fact>& facts) {
  const auto count = [&](std::string_view name) {
    constexpr int64_t kMost = 1 << 16;
    const auto found = facts.find(name);
    return found == facts.end() ? 1 : std::clamp<int64_t>(ParseInteger(TextOf(found->second)).value_or(1), 1, kMost);
  };
  return count("tensor_parallel") * count("pipeline_parallel") * count("data_parallel");
}

// All ranks need the same memory, so the ranks after the first few share one bar.
MemoryBars BarsOfRanks(const Preflight& preflight, const Translator& translate) {
  constexpr int64_t kMostBars = 8;
  MemoryBars memory;
  if (!preflight.memory) return memory;
  const double capacity = FigureOf(*preflight.memory, "device_bytes").value_or(0);
  const int64_t ranks = capacity > 0 ? RanksOf(preflight.facts) : 0;
  for (int64_t rank = 0; rank < std::min(ranks, kMostBars); ++rank) {
    const bool is_shared = rank == kMostBars - 1 && ranks > kMostBars;
    memory.bars.push_back(
        BarOf(is_shared ? translate(messages::kRanks, rank, ranks - 1) : translate(messages::kRank, rank), capacity,
              capacity, *preflight.memory, translate));
  }
  return memory;
}

}  // namespace

MemoryBars MemoryBarsOf(const Preflight& preflight, const Translator& translate) {
  MemoryBars memory = BarsOfNodes(preflight, translate);
  return memory.bars.empty() ? BarsOfRanks(preflight, translate) : memory;
}

}  // namespace inferdiag::core::render
