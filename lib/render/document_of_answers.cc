
#include <algorithm>

#include "base/formatted.h"
#include "render/answer_phrases.h"
#include "render/document_parts.h"
#include "render/document_phrases.h"
#include "render/documents.h"
#include "render/terminal/answer_text.h"

namespace inferdiag::core::sharing {
namespace {

constexpr double kMib = 1 << 20;

std::optional<double> FigureOf(const Memory& memory, std::string_view name) {
  const auto found = memory.figures.find(name);
  if (found == memory.figures.end()) return std::nullopt;
  return std::max(0.0, static_cast<double>(found->second));
}

// What a rank would take of a device. On one of another size, the budget is the same share.
MemoryBars::Bar BarOf(std::string label, double capacity, double free, const Memory& memory, const Wording& say) {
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
  bar.summary = needed > 0
                    ? say(is_whole ? words::kNeeds : words::kNeedsAtLeast, InBinaryUnits(needed), InBinaryUnits(room))
                    : say(phrases::kFree, InBinaryUnits(free));
  return bar;
}

MemoryBars BarsOfNodes(const Preflight& preflight, const Wording& say) {
  MemoryBars memory;
  const Memory figures = preflight.memory.value_or(Memory());
  for (const Preflight::Node& node : preflight.nodes) {
    for (const FoundDevice& device : node.devices) {
      if (device.memory_mib.value_or(0) == 0) continue;
      const double capacity = static_cast<double>(device.memory_mib.value_or(0)) * kMib;
      const double free = device.free_mib ? static_cast<double>(*device.free_mib) * kMib : capacity;
      memory.bars.push_back(
          BarOf(say.Join({node.name, say(phrases::kDevice, device.index)}), capacity, free, figures, say));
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

// The sum is the same for all, so those past the first few share a bar.
MemoryBars BarsOfRanks(const Preflight& preflight, const Wording& say) {
  constexpr int64_t kMostBars = 8;
  MemoryBars memory;
  if (!preflight.memory) return memory;
  const double capacity = FigureOf(*preflight.memory, "device_bytes").value_or(0);
  const int64_t ranks = capacity > 0 ? RanksOf(preflight.facts) : 0;
  for (int64_t rank = 0; rank < std::min(ranks, kMostBars); ++rank) {
    const bool is_shared = rank == kMostBars - 1 && ranks > kMostBars;
    memory.bars.push_back(BarOf(is_shared ? say(words::kRanks, rank, ranks - 1) : say(phrases::kRank, rank), capacity,
                                capacity, *preflight.memory, say));
  }
  return memory;
}

Section MemorySection(const Preflight& preflight, const Wording& say) {
  Section section = SectionOf(say(words::kMemory), {});
  MemoryBars memory = BarsOfNodes(preflight, say);
  if (memory.bars.empty()) memory = BarsOfRanks(preflight, say);
  if (!memory.bars.empty()) section.blocks.emplace_back(std::move(memory));
  if (!preflight.memory) return TooLongToPaste(std::move(section));
  AddBullets(EachAs(Prose::Words, preflight.memory->arithmetic), section.blocks);
  return section;
}

std::string DevicesOf(const Preflight::Node& node, const Wording& say) {
  if (!node.problem.empty()) return say(words::kNotInspected, node.problem);
  if (node.devices.empty()) return say(phrases::kNoAccelerator);
  NameMap<int64_t> counts;
  for (const FoundDevice& device : node.devices) ++counts[device.name.empty() ? device.vendor : device.name];
  std::vector<std::string> kinds;
  for (const auto& [name, count] : counts) kinds.push_back(Formatted("%d × %s", count, name));
  return say.Join(kinds);
}

Section NodesSection(std::span<const Preflight::Node> nodes, const Wording& say) {
  if (nodes.empty()) return {};
  Table table{{say(words::kNode), say(words::kDevices)}};
  for (const Preflight::Node& node : nodes)
    table.rows.push_back({Prose::Code(node.name), Prose::Words(DevicesOf(node, say))});
  return SectionOf(say(words::kNodes), {std::move(table)});
}

Section FindingSection(const Finding& finding, const Wording& say) {
  Section section{Prose::Words(say(words::kSeverities, finding.severity)), AccountOf(finding, say),
                  finding.severity == Severity::kError ? Tone::kError : Tone::kWarning};
  section.heading.Append(Prose::Words(finding.title), say(words::kColon));
  std::ranges::move(AdviceOf(finding, "", say), std::back_inserter(section.blocks));
  section.blocks.emplace_back(Prose::Words(say(phrases::kSeeAlso, finding.id)));
  return section;
}

// The text format, as it is.
template <typename Answer>
Document Plain(const Phrase& title, const Answer& answer) {
  constexpr size_t kColumns = 100;
  return {.language = answer.language,
          .title = Prose::Words(title.In(answer.language)),
          .sections = {SectionOf("", {Verbatim{ToText(answer, {.width = kColumns}), false}})}};
}

}  // namespace

Document DocumentOf(const Preflight& preflight) {
  constexpr std::array kTitles = {words::kCanStart, words::kNotIdentified, words::kMayStart, words::kCannotStart};
  constexpr std::array kTones = {Tone::kGood, Tone::kNeutral, Tone::kWarning, Tone::kError};
  const Wording say(preflight.language);
  Document document{preflight.language,
                    kTones.at(static_cast<size_t>(preflight.verdict)),
                    Prose::Words(say(kTitles, preflight.verdict)),
                    SetupOf(preflight.facts, say),
                    {Prose::Code(NameOf(preflight.verdict))}};
  std::vector<Section>& sections = document.sections;
  std::vector<Prose> notes;
  for (const Finding& finding : preflight.findings) {
    if (finding.severity == Severity::kNote) {
      notes.push_back(Prose::Words(finding.title));
    } else {
      sections.push_back(FindingSection(finding, say));
    }
  }
  std::vector<Prose> skipped;
  for (const Preflight::Skipped& check : preflight.skipped) skipped.push_back(Prose::Words(check.reason));
  if (!preflight.suggested_command.empty()) {
    sections.push_back(SectionOf(say(words::kCorrected), {Verbatim{preflight.suggested_command}}));
  }
  sections.push_back(MemorySection(preflight, say));
  sections.push_back(NodesSection(preflight.nodes, say));
  sections.push_back(DifferencesSection(preflight.differences, say));
  sections.push_back(BulletsSection(say(words::kNotes), std::move(notes)));
  sections.push_back(BulletsSection(say(words::kSkipped), std::move(skipped)));
  sections.push_back(EnvironmentSection(preflight.facts, say));
  return document;
}

Document DocumentOf(const Compatibility& compatibility) { return Plain(words::kCompatibility, compatibility); }
Document DocumentOf(const Inventory& inventory) { return Plain(words::kDevices, inventory); }
Document DocumentOf(const ModelSummary& model) { return Plain(words::kModel, model); }

}  // namespace inferdiag::core::sharing
