#include "render/html/html_figures.h"

#include <algorithm>

#include "base/formatted.h"
#include "base/lists.h"
#include "render/document_phrases.h"

namespace inferdiag::core::sharing {
namespace {

using MomentKind = Process::Moment::Kind;

constexpr size_t kRowsUnfolded = 16;
constexpr size_t kCausesInChart = 10;
constexpr size_t kNamesUnfolded = 4;

std::string Percent(double share) { return Formatted("%.2f%%", 100 * std::clamp(share, 0.0, 1.0)); }

Markup Tooltip(const std::string& text) { return text.empty() ? Markup() : Tag("title", "", {text}); }

Markup Stretch(std::string_view classes, double from, double length, const std::string& tooltip = "") {
  if (length <= 0) return {};
  return Markup::Element("rect", {{"class", std::string(classes)}, {"x", Percent(from)}, {"width", Percent(length)}},
                         {Tooltip(tooltip)});
}

Markup Upright(std::string_view classes, double position) {
  const std::string x = Percent(position);
  return Markup::Element("line", {{"class", std::string(classes)}, {"x1", x}, {"x2", x}, {"y2", "100%"}});
}

Markup Key(std::string_view classes, const std::string& meaning) {
  return Tag("li", "", {Tag("i", classes, {}), meaning});
}

Markup TrackOf(const Timeline::Lane& lane, const Timeline& timeline) {
  Markup track;
  for (const Timeline::Tick& tick : timeline.ticks) track += Upright("grid", tick.position);
  if (timeline.first_failure) track += Upright("zero", *timeline.first_failure);
  if (lane.marks.empty()) return Tag("svg", "", {track});
  const auto [first, last] = std::ranges::minmax(lane.marks, {}, &Timeline::Mark::position);
  track += Stretch("life", first.position, last.position - first.position);
  // The ends first, and the root cause on top of all.
  for (const MomentKind kind : {MomentKind::kFirstLine, MomentKind::kLastLine, MomentKind::kReady,
                                MomentKind::kConsequence, MomentKind::kFailure, MomentKind::kRootCause}) {
    for (const Timeline::Mark& mark : lane.marks) {
      if (mark.kind != kind) continue;
      track += Markup::Element(
          "circle", {{"class", std::string(NameOf(kind))}, {"cx", Percent(mark.position)}, {"cy", "50%"}, {"r", "4"}},
          {Tooltip(mark.description)});
    }
  }
  return Tag("svg", "", {track});
}

Markup RowOf(const Timeline::Lane& lane, const Timeline& timeline, const Wording& say) {
  const Markup who = Tag("div", "label", {Tag("b", NameOf(lane.tone), {lane.part}), Tag("span", "", {lane.who})});
  const Markup told = Tag("p", "quiet", {say.Join({lane.when, lane.where}), Tag("samp", "", {lane.quote})});
  return Tag("div", "row",
             {who, Tag("div", "", {TrackOf(lane, timeline), lane.tone == Tone::kNeutral ? Markup() : told})});
}

struct Segment {
  std::string_view name;
  Phrase meaning;
  double MemoryBars::Bar::*bytes;
};

constexpr auto kSegments = std::to_array<Segment>({{"weights", words::kWeights, &MemoryBars::Bar::weights},
                                                   {"overhead", words::kOverhead, &MemoryBars::Bar::overhead},
                                                   {"request", words::kRequest, &MemoryBars::Bar::request},
                                                   {"spare", words::kSpare, &MemoryBars::Bar::spare}});

double LengthOf(const MemoryBars::Bar& bar) { return bar.weights + bar.overhead + bar.request + bar.spare; }

Markup RowOf(const MemoryBars::Bar& bar, double scale, const Wording& say) {
  const auto sized = [&](const Phrase& meaning, double bytes) {
    return say.Join({say(meaning), InBinaryUnits(bytes)}, words::kColon);
  };
  Markup drawing = Stretch("capacity", 0, bar.capacity / scale);
  drawing += Stretch("beyond", bar.capacity / scale, (LengthOf(bar) - bar.capacity) / scale);
  drawing +=
      Stretch("in-use", (bar.capacity - bar.in_use) / scale, bar.in_use / scale, sized(words::kInUse, bar.in_use));
  double used = 0;
  for (const Segment& segment : kSegments) {
    const double bytes = bar.*segment.bytes;
    drawing += Stretch(segment.name, used / scale, bytes / scale, sized(segment.meaning, bytes));
    used += bytes;
  }
  if (bar.budget) drawing += Upright("budget", *bar.budget / scale);
  return Tag("div", "row",
             {Tag("div", "label", {Tag("span", "", {bar.label}), Tag("small", NameOf(bar.tone), {bar.summary})}),
              Tag("svg", "", {drawing})});
}

Markup ChartOf(std::span<const Causes::Cause> causes) {
  double largest = 1;
  for (const Causes::Cause& cause : causes) largest = std::max(largest, static_cast<double>(cause.files.size()));
  Markup rows;
  for (const Causes::Cause& cause : causes.first(std::min(causes.size(), kCausesInChart))) {
    const Markup bar = Stretch(cause.doubt.empty() ? "weights" : "overhead", 0,
                               static_cast<double>(cause.files.size()) / largest, cause.doubt);
    rows += Tag(
        "div", "row",
        {Tag("span", "", {cause.title}), Tag("b", "", {std::to_string(cause.files.size())}), Tag("svg", "", {bar})});
  }
  return Tag("figure", "chart", {rows});
}

Markup NamesCell(std::span<const std::string> names, const Wording& say) {
  std::vector<Markup> items;
  for (const std::string& name : names) items.push_back(Tag("li", "", {name}));
  return Tag("td", "names", {Folded("ul", items, kNamesUnfolded, say)});
}

Markup RowOf(const Causes::Cause& cause, const Wording& say) {
  Markup about = Tag("b", "", {cause.title});
  about += Tag("p", "quiet", {say.Join({cause.id, cause.category, cause.doubt}, {" · ", " · "})});
  about += Tag("p", "example", {Tag("span", "quiet", {cause.where}), Tag("samp", "", {cause.quote})});
  about += Tag("p", "", {cause.fix});
  if (cause.files.size() > 1) {
    Markup files;
    for (const std::string& file : cause.files) files += Tag("li", "", {file});
    about += Tag("details", "", {Tag("summary", "", {say(words::kAllFiles)}), Tag("ul", "files", {files})});
  }
  return Markup::Element("tr", {{"data-category", cause.category}},
                         {Tag("td", "count", {std::to_string(cause.files.size())}), Tag("td", "", {about}),
                          NamesCell(cause.engines, say), NamesCell(cause.devices, say)});
}

// Hidden until the script shows it, as it does nothing without.
Markup FilterOf(std::span<const Causes::Cause> causes, const Wording& say) {
  std::vector<std::string> categories;
  for (const Causes::Cause& cause : causes) AddOnce(cause.category, categories);
  Markup options = Markup::Element("option", {{"value", ""}}, {say(words::kAllCategories)});
  for (const std::string& category : categories) options += Tag("option", "", {category});
  const std::string hint = say(words::kFilter);
  return Markup::Element(
      "div", {{"id", "filter"}, {"hidden", ""}},
      {Markup::VoidElement("input", {{"type", "search"}, {"placeholder", hint}, {"aria-label", hint}}),
       Markup::Element("select", {{"aria-label", say(words::kAllCategories)}}, {options}), Tag("output", "quiet", {})});
}

}  // namespace

Markup FigureOf(const Timeline& timeline, const Wording& say) {
  Markup labels;
  for (const Timeline::Tick& tick : timeline.ticks) {
    labels += Markup::Element("text", {{"x", Percent(tick.position)}, {"y", "70%"}}, {tick.label});
  }
  std::vector<Markup> rows;
  std::vector<MomentKind> kinds;
  for (const Timeline::Lane& lane : timeline.lanes) {
    rows.push_back(RowOf(lane, timeline, say));
    for (const Timeline::Mark& mark : lane.marks) AddOnce(mark.kind, kinds);
  }
  Markup legend;
  for (const MomentKind kind : {MomentKind::kRootCause, MomentKind::kFailure, MomentKind::kConsequence,
                                MomentKind::kReady, MomentKind::kLastLine}) {
    if (std::ranges::count(kinds, kind) > 0) legend += Key(NameOf(kind), say(words::kMoments, kind));
  }
  return Tag(
      "figure", "timeline",
      {Tag("div", "row axis", {Tag("div", "", {}), Tag("svg", "", {labels})}), Folded("div", rows, kRowsUnfolded, say),
       Tag("ul", "legend", {legend}), Tag("figcaption", "quiet", {timeline.caption})});
}

Markup FigureOf(const MemoryBars& memory, const Wording& say) {
  using Bar = MemoryBars::Bar;
  double scale = 1;
  for (const Bar& bar : memory.bars) scale = std::max({scale, bar.capacity, LengthOf(bar)});
  std::vector<Markup> rows;
  rows.reserve(memory.bars.size());
  for (const Bar& bar : memory.bars) rows.push_back(RowOf(bar, scale, say));

  Markup legend;
  const auto explain = [&](std::string_view name, const Phrase& meaning, auto is_drawn) {
    if (std::ranges::any_of(memory.bars, is_drawn)) legend += Key(name, say(meaning));
  };
  for (const Segment& it : kSegments) explain(it.name, it.meaning, [&](const Bar& bar) { return bar.*it.bytes > 0; });
  explain("in-use", words::kInUse, [](const Bar& bar) { return bar.in_use > 0; });
  explain("beyond", words::kBeyond, [](const Bar& bar) { return LengthOf(bar) > bar.capacity; });
  explain("budget", words::kBudget, [](const Bar& bar) { return bar.budget.has_value(); });
  return Tag("figure", "memory", {Folded("div", rows, kRowsUnfolded, say), Tag("ul", "legend", {legend})});
}

Markup FigureOf(const Causes& causes, const Wording& say) {
  Markup rows;
  for (const Causes::Cause& cause : causes.items) rows += RowOf(cause, say);
  const std::array columns = {say(words::kFiles), say(words::kCause), say(words::kEngines), say(words::kDevices)};
  Markup figure = ChartOf(causes.items);
  figure += FilterOf(causes.items, say);
  return figure += Markup::Element("table", {{"id", "causes"}}, {HeaderOf(columns), Tag("tbody", "", {rows})});
}

Markup Folded(Literal name, std::span<const Markup> items, size_t unfolded, const Wording& say) {
  const auto element = [&](std::span<const Markup> children) {
    Markup all;
    for (const Markup& child : children) all += child;
    return Tag(name, "", {all});
  };
  if (items.size() <= unfolded + 1) return element(items);
  const std::span<const Markup> rest = items.subspan(unfolded);
  return element(items.first(unfolded)) +=
         Tag("details", "", {Tag("summary", "", {say(words::kAndMore, std::ssize(rest))}), element(rest)});
}

Markup HeaderOf(std::span<const std::string> columns) {
  Markup cells;
  for (const std::string& column : columns) cells += Tag("th", "", {column});
  return Tag("thead", "", {Tag("tr", "", {cells})});
}

}  // namespace inferdiag::core::sharing
