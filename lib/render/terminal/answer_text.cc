#include "render/terminal/answer_text.h"

#include <algorithm>

#include "base/formatted.h"
#include "render/answer_phrases.h"
#include "render/terminal/page.h"

namespace inferdiag::core {
namespace {

using Style = Terminal::Style;

constexpr size_t kMargin = 3;
constexpr double kMib = 1 << 20;

std::string Size(int64_t bytes) { return InBinaryUnits(static_cast<double>(bytes)); }

Style StyleOf(Severity severity) {
  if (severity == Severity::kNote) return Style::kStrong;
  return severity == Severity::kError ? Style::kError : Style::kWarning;
}

Style StyleOf(Support support) {
  if (support == Support::kSupported) return Style::kGood;
  return support == Support::kUnsupported ? Style::kError : Style::kWarning;
}

// One a line, with the label on the first.
void WriteLines(const Phrase& label, const std::vector<std::string>& lines, Page& page) {
  for (const std::string& line : lines) page.Remark(&line == lines.data() ? label : Phrase{}, line);
}

void WriteAdvice(const Finding& finding, Page& page) {
  if (!finding.explanation.empty()) page.Remark(phrases::kWhy, finding.explanation);
  page.Fixes(phrases::kFix, finding.fixes);
}

void ShowFinding(const Finding& finding, Page& page) {
  page.Headline(Formatted("%s[%s]", NameOf(finding.severity), finding.id), StyleOf(finding.severity), finding.title);
  if (!finding.evidence.empty() && finding.evidence.front().place.line) {
    const Place& place = finding.evidence.front().place;
    page.Pointer(Formatted("%s:%d", place.file, place.line.value_or(0)));
  }
  for (const Evidence& evidence : finding.evidence) page.Quote(evidence);
  WriteAdvice(finding, page);
}

std::string Summary(const Compatibility::Reading& reading, const Page& page) {
  std::vector<std::string> sizes;
  for (const int64_t mib : reading.memory_mib) sizes.push_back(InBinaryUnits(static_cast<double>(mib) * kMib));
  return page.Join({reading.vendor, reading.architecture, reading.family, Join(sizes, " / ")}, phrases::kComma);
}

void WriteTable(const Compatibility::Reading& reading, Page& page) {
  std::vector<std::string> sources = reading.sources;
  for (const Compatibility::Type& type : reading.types) {
    const Phrase& answer = type.native == true ? phrases::kYes : phrases::kNo;
    const std::string said =
        type.native ? Formatted("%s (%s)", page.Say(answer), type.evidence) : std::string(page.Say(phrases::kNotKnown));
    page.Row(type.name, said, type.native == true ? Style::kGood : Style::kPlain);
    for (const std::string& source : type.sources) {
      if (std::ranges::count(sources, source) == 0) sources.push_back(source);
    }
  }
  WriteLines(phrases::kSource, sources, page);
}

void WriteLayer(const Phrase& label, const Compatibility::Layer& layer, Page& page) {
  if (!layer.verdict) return;
  page.Remark(label, Formatted("%s: %s", NameOf(*layer.verdict), layer.reason));
  if (!layer.findings.empty() && layer.findings.front().severity != Severity::kNote)
    WriteAdvice(layer.findings.front(), page);
}

// Such as "8 x NVIDIA H100, at least 61 GiB free".
std::string Summary(const Preflight::Node& node, const Page& page) {
  if (!node.problem.empty()) return page.Say(phrases::kNotInspected, node.problem);
  if (node.devices.empty()) return std::string(page.Say(phrases::kWithoutAccelerator));
  NameMap<int> kinds;
  for (const FoundDevice& device : node.devices) ++kinds[device.name.empty() ? device.vendor : device.name];
  std::vector<std::string> parts;
  for (const auto& [name, count] : kinds) parts.push_back(Formatted("%d x %s", count, name));
  const std::optional<int64_t> free = std::ranges::min_element(node.devices, {}, &FoundDevice::free_mib)->free_mib;
  if (free) parts.push_back(page.Say(phrases::kLeastFree, InBinaryUnits(static_cast<double>(*free) * kMib)));
  return page.Join(parts, phrases::kComma);
}

// Nodes that are alike share a line.
void WriteNodes(const Preflight& preflight, Page& page) {
  std::vector<std::string> summaries;
  NameMap<std::vector<std::string>> names;
  for (const Preflight::Node& node : preflight.nodes) {
    const std::string summary = Summary(node, page);
    if (!names.contains(summary)) summaries.push_back(summary);
    names[summary].push_back(node.name);
  }
  for (std::string& summary : summaries)
    summary = Formatted("%s: %s", NodeList(names[summary], preflight.language), summary);
  WriteLines(phrases::kNodes, summaries, page);
}

void RemarkOnDifference(const Difference& difference, Language language, Page& page) {
  std::vector<std::string> sides;
  for (const Difference::Side& side : difference.sides) {
    const std::string value = side.value ? "`" + *side.value + "`" : std::string(page.Say(phrases::kLacking));
    sides.push_back(phrases::Filled(page.Say(phrases::kValueOn), {value, NodeList(side.nodes, language)}));
  }
  page.Remark(phrases::kNodesDiffer, Formatted("%s: %s", difference.name, Join(sides, "; ")));
  page.Remark(Phrase{}, difference.why);
}

}  // namespace

std::string NodeList(const std::vector<std::string>& names, Language language) {
  constexpr ptrdiff_t kMostNamed = 4;
  const std::string_view comma = phrases::kComma.In(language);
  if (std::ssize(names) <= kMostNamed + 1) return Join(names, comma);
  return phrases::Filled(phrases::kMoreNodes.In(language), {Join({names.begin(), names.begin() + kMostNamed}, comma),
                                                            std::to_string(std::ssize(names) - kMostNamed)});
}

std::string ToText(const Preflight& preflight, TerminalOptions options) {
  Page page(preflight.language, options, kMargin);
  std::vector<std::string> notes;
  for (const Finding& finding : preflight.findings) {
    if (finding.severity == Severity::kNote) {
      notes.push_back(finding.title);
    } else {
      ShowFinding(finding, page);
      page.Blank();
    }
  }
  std::vector<std::string> skipped;
  for (const Preflight::Skipped& check : preflight.skipped) skipped.push_back(check.reason);
  if (const std::string setup = page.SetupLine(preflight.facts); !setup.empty()) page.Remark(phrases::kSetup, setup);
  WriteNodes(preflight, page);
  for (const Difference& difference : preflight.differences) RemarkOnDifference(difference, preflight.language, page);
  if (preflight.memory) WriteLines(phrases::kMemory, preflight.memory->arithmetic, page);
  WriteLines(phrases::kNote, notes, page);
  WriteLines(phrases::kSkipped, skipped, page);
  page.Closing(page.Say(phrases::kVerdicts.at(static_cast<size_t>(preflight.verdict))));
  page.Suggestion(phrases::kCorrected, preflight.suggested_command);
  return std::move(page).Take();
}

std::string ToText(const Compatibility& compatibility, TerminalOptions options) {
  constexpr size_t kMostSources = 4;
  Page page(compatibility.language, options, kMargin);
  if (const std::optional<Support> verdict = compatibility.verdict) {
    page.Headline(NameOf(*verdict), StyleOf(*verdict), compatibility.reason);
  }
  if (!compatibility.near_matches.empty())
    page.Remark(phrases::kNear, page.Join(compatibility.near_matches, phrases::kComma));
  for (const Compatibility::Reading& reading : compatibility.readings) {
    page.Headline(reading.name, Style::kStrong, Summary(reading, page));
    if (!reading.verdict) {
      WriteTable(reading, page);
      continue;
    }
    WriteLayer(phrases::kSilicon, reading.silicon, page);
    WriteLayer(phrases::kToolkit, reading.toolkit, page);
    WriteLayer(phrases::kEngine, reading.engine, page);
    std::vector<std::string> sources = reading.sources;
    if (sources.size() > kMostSources + 1) {
      sources.resize(kMostSources);
      sources.push_back(page.Say(phrases::kMore, static_cast<int64_t>(reading.sources.size() - kMostSources)));
    }
    WriteLines(phrases::kSource, sources, page);
  }
  return std::move(page).Take();
}

std::string ToText(const Inventory& inventory, TerminalOptions options) {
  Page page(inventory.language, options, kMargin);
  const auto size = [](std::optional<int64_t> mib) { return mib ? Formatted("%d MiB", *mib) : ""; };
  for (const FoundDevice& device : inventory.devices) {
    const std::string free = device.free_mib ? page.Say(phrases::kFree, size(device.free_mib)) : "";
    page.Headline(Formatted("%s %d", device.vendor, device.index), Style::kStrong,
                  page.Join({device.name.empty() ? std::string(page.Say(phrases::kNotKnown)) : device.name,
                             device.architecture, size(device.memory_mib), free, device.mig ? "MIG" : ""},
                            phrases::kComma));
  }
  if (inventory.devices.empty())
    page.Closing(page.Say(inventory.hidden > 0 ? phrases::kNoneVisible : phrases::kNoAccelerator));
  for (const auto& [name, fact] : inventory.facts) page.Remark(phrases::kSetup, name + " " + TextOf(fact));
  if (inventory.hidden > 0) page.Remark(phrases::kNote, page.Say(phrases::kHiddenDevices, inventory.hidden));
  WriteLines(phrases::kNote, inventory.problems, page);
  return std::move(page).Take();
}

std::string ToText(const ModelSummary& model, TerminalOptions options) {
  Page page(model.language, options, kMargin);
  const std::string unknown(page.Say(phrases::kNotKnown));
  std::vector<std::string> shape;
  for (const auto& [name, fact] : model.facts) {
    if (name != "parameters" && !name.ends_with("_bytes") && name != "kv_bytes_per_token")
      shape.push_back(name + " " + TextOf(fact));
  }
  page.Headline("model", Style::kStrong, model.path);
  page.Row(page.Say(phrases::kParameters),
           model.parameters ? Formatted("%.2f B", static_cast<double>(*model.parameters) / 1e9) : unknown);
  page.Row(page.Say(phrases::kWeights), model.weight_bytes ? Size(*model.weight_bytes) : unknown);
  page.Row(page.Say(phrases::kKvCache),
           model.kv_bytes_per_token ? page.Say(phrases::kPerToken, Size(*model.kv_bytes_per_token)) : unknown);
  page.Row(page.Say(phrases::kShape), page.Join(shape, phrases::kComma));
  for (const auto& [label, shards] :
       {std::pair(&phrases::kMissing, &model.missing_shards), std::pair(&phrases::kTruncated, &model.truncated_shards),
        std::pair(&phrases::kPointers, &model.pointer_shards)}) {
    if (!shards->empty()) page.Row(page.Say(*label), page.Join(*shards, phrases::kComma), Style::kError);
  }
  return std::move(page).Take();
}

}  // namespace inferdiag::core
