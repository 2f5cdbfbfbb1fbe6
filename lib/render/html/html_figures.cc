#include "render/html/html_figures.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "base/lists.h"
#include "render/excerpt.h"

namespace inferdiag::core::render {
namespace {

using MomentKind = Process::Moment::Kind;

constexpr size_t kRowsUnfolded = 16;
constexpr size_t kCausesInChart = 10;
constexpr size_t kNamesUnfolded = 4;

std::string Percent(double share) { return absl::StrFormat("%.2f%%", 100 * std::clamp(share, 0.0, 1.0)); }

Markup Tooltip(const std::string& text) { return text.empty() ? Markup() : Tag("title", "", {text}); }

Markup Rectangle(std::string_view classes, double from, double length, const std::string& tooltip = "") {
  if (length <= 0) return {};
  return Markup::Element("rect", {{"class", std::string(classes)}, {"x", Percent(from)}, {"width", Percent(length)}},
                         {Tooltip(tooltip)});
}

Markup VerticalLine(std::string_view classes, double position) {
  const std::string x = Percent(position);
  return Markup::Element("line", {{"class", std::string(classes)}, {"x1", x}, {"x2", x}, {"y2", "100%"}});
}

Markup LegendItem(std::string_view classes, const std::string& meaning) {
  return Tag("li", "", {Tag("i", classes, {}), meaning});
}

Markup TrackOf(const Timeline::Lane& lane, const Timeline& timeline) {
  Markup track;
  for (const Timeline::Tick& tick : timeline.ticks) track += VerticalLine("grid", tick.position);
  if (timeline.first_failure) track += VerticalLine("zero", *timeline.first_failure);
  if (lane.points.empty()) return Tag("svg", "", {track});
  const auto [first, last] = std::ranges::minmax(lane.points, {}, &Timeline::Point::position);
  track += Rectangle("life", first.position, last.position - first.position);
  // A later circle is drawn on top, so the root cause comes last.
  for (const MomentKind kind : {MomentKind::kFirstLine, MomentKind::kLastLine, MomentKind::kReady,
                                MomentKind::kConsequence, MomentKind::kFailure, MomentKind::kRootCause}) {
    for (const Timeline::Point& point : lane.points) {
      if (point.kind != kind) continue;
      track += Markup::Element(
          "circle", {{"class", std::string(NameOf(kind))}, {"cx", Percent(point.position)}, {"cy", "50%"}, {"r", "4"}},
          {Tooltip(point.description)});
    }
  }
  return Tag("svg", "", {track});
}

Markup RowOf(const Timeline::Lane& lane, const Timeline& timeline, const Translator& translate) {
  const Markup who = Tag("div", "label", {Tag("b", NameOf(lane.tone), {lane.part}), Tag("span", "", {lane.process})});
  const Markup main_line = Tag("p", "quiet", {translate.Join({lane.when, lane.where}), Tag("samp", "", {lane.quote})});
  return Tag("div", "row",
             {who, Tag("div", "", {TrackOf(lane, timeline), lane.tone == Tone::kNeutral ? Markup() : main_line})});
}

struct Segment {
  std::string_view name;
  Message meaning;
  double MemoryBars::Bar::*bytes;
};

constexpr auto kSegments = std::to_array<Segment>({{"weights", messages::kWeights, &MemoryBars::Bar::weights},
                                                   {"overhead", messages::kOverhead, &MemoryBars::Bar::overhead},
                                                   {"request", messages::kRequest, &MemoryBars::Bar::request},
                                                   {"spare", messages::kSpare, &MemoryBars::Bar::spare}});

double LengthOf(const MemoryBars::Bar& bar) { return bar.weights + bar.overhead + bar.request + bar.spare; }

Markup RowOf(const MemoryBars::Bar& bar, double scale, const Translator& translate) {
  const auto sized = [&](const Message& meaning, double bytes) {
    return translate.Join({translate(meaning), InBinaryUnits(bytes)}, messages::kColon);
  };
  Markup drawing = Rectangle("capacity", 0, bar.capacity / scale);
  drawing += Rectangle("beyond", bar.capacity / scale, (LengthOf(bar) - bar.capacity) / scale);
  drawing +=
      Rectangle("in-use", (bar.capacity - bar.in_use) / scale, bar.in_use / scale, sized(messages::kInUse, bar.in_use));
  double used = 0;
  for (const Segment& segment : kSegments) {
    const double bytes = bar.*segment.bytes;
    drawing += Rectangle(segment.name, used / scale, bytes / scale, sized(segment.meaning, bytes));
    used += bytes;
  }
  if (bar.budget) drawing += VerticalLine("budget", *bar.budget / scale);
  return Tag("div", "row",
             {Tag("div", "label", {Tag("span", "", {bar.label}), Tag("small", NameOf(bar.tone), {bar.summary})}),
              Tag("svg", "", {drawing})});
}

Markup ChartOf(std::span<const Causes::Cause> causes) {
  double largest = 1;
  for (const Causes::Cause& cause : causes) largest = std::max(largest, static_cast<double>(cause.files.size()));
  Markup rows;
  for (const Causes::Cause& cause : causes.first(std::min(causes.size(), kCausesInChart))) {
    const Markup bar = Rectangle(cause.status.empty() ? "weights" : "overhead", 0,
                                 static_cast<double>(cause.files.size()) / largest, cause.status);
    rows += Tag(
        "div", "row",
        {Tag("span", "", {cause.title}), Tag("b", "", {std::to_string(cause.files.size())}), Tag("svg", "", {bar})});
  }
  return Tag("figure", "chart", {rows});
}

Markup NamesCell(const std::vector<std::string>& names, const Translator& translate) {
  return Tag("td", "names", {Folded("ul", TagEach("li", names), kNamesUnfolded, translate)});
}

Markup RowOf(const Causes::Cause& cause, const Translator& translate) {
  Markup about = Tag("b", "", {cause.title});
  about += Tag("p", "quiet", {translate.Join({cause.id, cause.category, cause.status}, {" · ", " · "})});
  about += Tag("p", "example", {Tag("span", "quiet", {cause.where}), Tag("samp", "", {Shortened(cause.example)})});
  about += Tag("p", "", {Prose::Words(cause.fix.text)});
  if (cause.files.size() > 1) {
    const Markup files = Tag("ul", "files", {TagEach("li", cause.files)});
    about += Tag("details", "", {Tag("summary", "", {translate(messages::kAllFiles)}), files});
  }
  return Markup::Element("tr", {{"data-category", cause.category}},
                         {Tag("td", "count", {std::to_string(cause.files.size())}), Tag("td", "", {about}),
                          NamesCell(cause.engines, translate), NamesCell(cause.devices, translate)});
}

// The filter does not work without the script, so it is hidden until the script shows it.
Markup FilterOf(std::span<const Causes::Cause> causes, const Translator& translate) {
  std::vector<std::string> categories;
  for (const Causes::Cause& cause : causes) AddOnce(cause.category, categories);
  const Markup all = Markup::Element("option", {{"value", ""}}, {translate(messages::kAllCategories)});
  const std::string hint = translate(messages::kFilter);
  return Markup::Element(
      "div", {{"id", "filter"}, {"hidden", ""}},
      {Markup::VoidElement("input", {{"type", "search"}, {"placeholder", hint}, {"aria-label", hint}}),
       Markup::Element("select", {{"aria-label", translate(messages::kAllCategories)}},
                       {all, TagEach("option", categories)}),
       Tag("output", "quiet", {})});
}

}  // namespace

Markup FigureOf(const Timeline& timeline, const Translator& translate) {
  Markup labels;
  for (const Timeline::Tick& tick : timeline.ticks) {
    labels += Markup::Element("text", {{"x", Percent(tick.position)}, {"y", "70%"}}, {tick.label});
  }
  std::vector<Markup> rows;
  std::vector<MomentKind> kinds;
  for (const Timeline::Lane& lane : timeline.lanes) {
    rows.push_back(RowOf(lane, timeline, translate));
    for (const Timeline::Point& point : lane.points) AddOnce(point.kind, kinds);
  }
  Markup legend;
  for (const MomentKind kind : {MomentKind::kRootCause, MomentKind::kFailure, MomentKind::kConsequence,
                                MomentKind::kReady, MomentKind::kLastLine}) {
    if (std::ranges::count(kinds, kind) > 0) legend += LegendItem(NameOf(kind), translate(messages::kMoments, kind));
  }
  return Tag("figure", "timeline",
             {Tag("div", "row axis", {Tag("div", "", {}), Tag("svg", "", {labels})}),
              Folded("div", std::move(rows), kRowsUnfolded, translate), Tag("ul", "legend", {legend}),
              Tag("figcaption", "quiet", {timeline.caption})});
}

Markup FigureOf(const MemoryBars& memory, const Translator& translate) {
  using Bar = MemoryBars::Bar;
  double scale = 1;
  for (const Bar& bar : memory.bars) scale = std::max({scale, bar.capacity, LengthOf(bar)});
  std::vector<Markup> rows;
  rows.reserve(memory.bars.size());
  for (const Bar& bar : memory.bars) rows.push_back(RowOf(bar, scale, translate));

  Markup legend;
  const auto explain = [&](std::string_view name, const Message& meaning, auto is_drawn) {
    if (std::ranges::any_of(memory.bars, is_drawn)) legend += LegendItem(name, translate(meaning));
  };
  for (const Segment& it : kSegments) explain(it.name, it.meaning, [&](const Bar& bar) { return bar.*it.bytes > 0; });
  explain("in-use", messages::kInUse, [](const Bar& bar) { return bar.in_use > 0; });
  explain("beyond", messages::kBeyond, [](const Bar& bar) { return LengthOf(bar) > bar.capacity; });
  explain("budget", messages::kBudget, [](const Bar& bar) { return bar.budget.has_value(); });
  return Tag("figure", "memory",
             {Folded("div", std::move(rows), kRowsUnfolded, translate), Tag("ul", "legend", {legend})});
}

Markup FigureOf(const Causes& causes, const Translator& translate) {
  Markup rows;
  for (const Causes::Cause& cause : causes.items) rows += RowOf(cause, translate);
  const std::array columns = {messages::kFilesHeading, messages::kCauseHeading, messages::kEnginesHeading,
                              messages::kDevicesHeading};
  Markup figure = ChartOf(causes.items);
  figure += FilterOf(causes.items, translate);
  return figure +=
         Markup::Element("table", {{"id", "causes"}}, {HeaderOf(columns, translate), Tag("tbody", "", {rows})});
}

Markup Folded(Literal name, std::vector<Markup> items, size_t unfolded, const Translator& translate) {
  if (items.size() <= unfolded + 1) return Tag(name, "", {items});
  const std::vector<Markup> rest(items.begin() + static_cast<ptrdiff_t>(unfolded), items.end());
  items.resize(unfolded);
  const Markup summary = Tag("summary", "", {translate(messages::kAndMore, rest.size())});
  return Tag(name, "", {items}) += Tag("details", "", {summary, Tag(name, "", {rest})});
}

Markup HeaderOf(std::span<const Message> columns, const Translator& translate) {
  Markup cells;
  for (const Message& column : columns) cells += Tag("th", "", {translate(column)});
  return Tag("thead", "", {Tag("tr", "", {cells})});
}

}  // namespace inferdiag::core::render
