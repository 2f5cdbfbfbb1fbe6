#include "render/document_parts.h"

#include <algorithm>

#include "base/lists.h"
#include "render/document_phrases.h"
#include "render/terminal/page.h"

namespace inferdiag::core::sharing {
namespace {

using Role = Listing::Line::Role;

Listing ListingOf(const std::string& file, const Finding& finding, std::span<const ContextLine> context) {
  Listing listing{file};
  for (const Evidence& evidence : finding.evidence) {
    if (evidence.place.file != file) continue;
    listing.lines.push_back({&evidence == finding.evidence.data() ? Role::kCause : Role::kEvidence, evidence});
  }
  const auto number = [](const Listing::Line& line) { return line.evidence.place.line; };
  for (const ContextLine& line : context) {
    // All the lines of one JSON record have one number, so the text tells them apart and their order must stay.
    const auto is_it = [&](const Listing::Line& it) {
      return number(it) == line.line &&
             (it.evidence.text == line.text || std::ranges::count(context, line.line, &ContextLine::line) == 1);
    };
    const auto quoted = std::ranges::find_if(listing.lines, is_it);
    if (quoted == listing.lines.end()) {
      listing.lines.push_back({Role::kContext, {{file, line.line}, line.text}});
    } else {
      std::rotate(quoted, quoted + 1, listing.lines.end());
    }
  }
  std::ranges::stable_sort(listing.lines, {}, number);
  return listing;
}

Steps::Step StepOf(const Fix& fix, const Wording& say) {
  Steps::Step step{Prose::Words(fix.text), Prose::Words(fix.cost.empty() ? "" : say(words::kCost, fix.cost))};
  if (!fix.command.empty()) step.commands.emplace_back(say(words::kRun), Verbatim{fix.command});
  if (!fix.check.empty()) step.commands.emplace_back(say(words::kCheck), Verbatim{fix.check});
  return step;
}

void AddIntroduced(const std::string& introduction, const std::vector<std::string>& items, std::vector<Block>& blocks) {
  if (items.empty()) return;
  blocks.emplace_back(Prose::Words(introduction));
  blocks.emplace_back(Bullets{EachAs(Prose::Words, items)});
}

Prose ValuesOf(const Difference& difference, const Wording& say) {
  constexpr size_t kMostNodes = 4;
  Prose values;
  for (const Difference::Side& side : difference.sides) {
    std::vector<std::string> nodes = side.nodes;
    if (nodes.size() > kMostNodes + 1) {
      nodes.resize(kMostNodes);
      nodes.push_back(say(words::kAndMore, std::ssize(side.nodes) - std::ssize(nodes)));
    }
    Prose value =
        side.value ? Prose::Code(side.value->empty() ? "''" : *side.value) : Prose::Words(say(words::kNotSet));
    values.Append(value.Append(Prose::Words(say(words::kAside, say.Join(nodes)))), say(phrases::kSemicolon));
  }
  return values;
}

}  // namespace

Section SectionOf(std::string_view heading, std::vector<Block> blocks) {
  return {Prose::Words(heading), std::move(blocks)};
}

Section TooLongToPaste(Section section) {
  section.length = Section::Length::kTooLongToPaste;
  return section;
}

void AddBullets(std::vector<Prose> items, std::vector<Block>& blocks) {
  if (!items.empty()) blocks.emplace_back(Bullets{std::move(items)});
}

Section BulletsSection(std::string_view heading, std::vector<Prose> items) {
  Section section = SectionOf(heading, {});
  AddBullets(std::move(items), section.blocks);
  return section;
}

std::vector<Prose> EachAs(Prose (*make)(std::string_view), std::span<const std::string> texts) {
  std::vector<Prose> made(texts.size());
  std::ranges::transform(texts, made.begin(), make);
  return made;
}

std::string Brief(const Evidence& evidence) {
  constexpr size_t kBriefBytes = 160;
  return Page::Shortened(evidence, kBriefBytes);
}

Prose SetupOf(const NameMap<Fact>& facts, const Wording& say) {
  return Prose::Words(Page(say.language(), {}, 0).SetupLine(facts));
}

std::vector<Block> ListingsOf(const Finding& finding, std::span<const ContextLine> context) {
  std::vector<std::string> files;
  for (const Evidence& evidence : finding.evidence) AddOnce(evidence.place.file, files);
  std::vector<Block> listings;
  listings.reserve(files.size());
  for (const std::string& file : files) listings.emplace_back(ListingOf(file, finding, std::exchange(context, {})));
  return listings;
}

std::vector<Block> AccountOf(const Finding& finding, const Wording& say) {
  std::vector<Block> blocks = ListingsOf(finding);
  if (!finding.explanation.empty()) blocks.insert(blocks.begin(), Prose::Words(finding.explanation));
  std::vector<Prose> remarks;
  for (const DecodedCode& code : finding.codes) {
    remarks.push_back(Prose::Code(code.code)
                          .Append(Prose::Code(code.name), " ")
                          .Append(Prose::Words(code.meaning), say(words::kColon)));
  }
  if (const std::optional<KnownIssue>& issue = finding.known_issue) {
    const std::string fixed = issue->fixed.empty() ? "" : say(phrases::kFixedIn, issue->package + " " + issue->fixed);
    remarks.push_back(
        Prose::Words(say.Join({say(words::kKnownIssue), fixed})).Append(Prose::Link(issue->url), say(words::kColon)));
  }
  AddBullets(std::move(remarks), blocks);
  return blocks;
}

std::vector<Block> AdviceOf(const Finding& finding, std::string_view corrected_launch, const Wording& say) {
  std::vector<Block> blocks;
  Steps steps;
  for (const Fix& fix : finding.fixes) steps.items.push_back(StepOf(fix, say));
  if (!steps.items.empty()) blocks.emplace_back(std::move(steps));
  if (!corrected_launch.empty()) {
    blocks.emplace_back(Prose::Words(say(words::kWithFirstFix)));
    blocks.emplace_back(Verbatim{std::string(corrected_launch)});
  }
  std::vector<std::string> experiments(finding.experiments.size());
  std::ranges::transform(finding.experiments, experiments.begin(), &Fix::text);
  AddIntroduced(say(phrases::kExperimentsIntro), experiments, blocks);
  AddIntroduced(say(words::kRuledOut), finding.ruled_out, blocks);
  return blocks;
}

Section DifferencesSection(std::span<const Difference> differences, const Wording& say) {
  if (differences.empty()) return {};
  Table table{{say(words::kName), say(words::kValues), say(words::kWhyItMatters)}};
  for (const Difference& it : differences) {
    table.rows.push_back({Prose::Code(it.name), ValuesOf(it, say), Prose::Words(it.why)});
  }
  return SectionOf(say(words::kDifferences), {std::move(table)});
}

Section EnvironmentSection(const NameMap<Fact>& facts, const Wording& say) {
  if (facts.empty()) return {};
  constexpr auto kLeading = EnumNames("engine", "engine_version", "vendor", "device", "model", "dtype", "quantization");
  Pairs pairs;
  for (const auto& [name, fact] : facts) pairs.items.emplace_back(name, Prose::Code(Brief({.text = TextOf(fact)})));
  std::ranges::stable_sort(pairs.items, {}, [&](const auto& pair) {
    return std::pair(std::ranges::find(kLeading, pair.first) - kLeading.begin(), pair.first.starts_with("env."));
  });
  return SectionOf(say(words::kEnvironment), {std::move(pairs)});
}

}  // namespace inferdiag::core::sharing
