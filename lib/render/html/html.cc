#include "render/html/html.h"

#include "base/formatted.h"
#include "render/html/html_figures.h"
#include "render/html/html_script.h"
#include "render/html/html_style.h"
#include "render/html/markup.h"

namespace inferdiag::core::sharing {
namespace {

constexpr size_t kBulletsUnfolded = 10;

Markup QuoteOf(const Listing::Line& line) {
  const auto& [place, text, begin, end] = line.evidence;
  if (line.role != Listing::Line::Role::kCause || begin == end) return text;
  Markup quote = text.substr(0, begin);
  quote += Tag("mark", "", {text.substr(begin, end - begin)});
  return quote += text.substr(end);
}

class HtmlWriter {
 public:
  explicit HtmlWriter(Language language) : say_(language) {}

  Markup operator()(const Prose& prose) const { return Tag("p", "", {prose}); }

  Markup operator()(const Bullets& bullets) const {
    std::vector<Markup> items;
    items.reserve(bullets.items.size());
    for (const Prose& item : bullets.items) items.push_back(Tag("li", "", {item}));
    return Folded("ul", items, kBulletsUnfolded, say_);
  }

  Markup operator()(const Pairs& pairs) const {
    Markup items;
    for (const auto& [name, value] : pairs.items)
      items += Tag("div", "", {Tag("dt", "", {name}), Tag("dd", "", {value})});
    return Tag("dl", "", {items});
  }

  Markup operator()(const Table& table) const {
    Markup rows;
    for (const std::vector<Prose>& row : table.rows) {
      Markup cells;
      for (const Prose& cell : row) cells += Tag("td", "", {cell});
      rows += Tag("tr", "", {cells});
    }
    return Tag("table", "", {HeaderOf(table.header), Tag("tbody", "", {rows})});
  }

  Markup operator()(const Verbatim& verbatim) const {
    if (verbatim.is_command) return Tag("pre", "command", {verbatim.text});
    Markup lines;
    for (const std::string_view line : Split(Trim(verbatim.text, "\n"), '\n')) {
      lines += std::string(line);
      lines += Markup::Raw("\n");
    }
    return Tag("pre", "", {lines});
  }

  Markup operator()(const Steps& steps) const {
    Markup items;
    for (const Steps::Step& step : steps.items) {
      Markup item = step.text;
      if (!step.cost.empty()) item += Tag("p", "quiet", {step.cost});
      for (const auto& [label, command] : step.commands) {
        item += Tag("div", "labelled", {Tag("span", "quiet", {label}), (*this)(command)});
      }
      items += Tag("li", "", {item});
    }
    return Tag("ol", "steps", {items});
  }

  Markup operator()(const Listing& listing) const {
    constexpr auto kRoles = EnumNames("line", "line evidence", "line cause");
    Markup lines;
    std::optional<int64_t> previous;
    for (const Listing::Line& line : listing.lines) {
      const std::optional<int64_t> number = line.evidence.place.line;
      if (previous && number > previous && *number - 1 != *previous) lines += Tag("div", "gap", {});
      lines += Tag("div", kRoles.at(static_cast<size_t>(line.role)),
                   {Tag("span", "", {number ? std::to_string(*number) : ""}), Tag("samp", "", {QuoteOf(line)})});
      previous = number;
    }
    return Tag("figure", "listing", {listing.file.empty() ? Markup() : Tag("figcaption", "", {listing.file}), lines});
  }

  Markup operator()(const Timeline& timeline) const { return FigureOf(timeline, say_); }
  Markup operator()(const MemoryBars& memory) const { return FigureOf(memory, say_); }
  Markup operator()(const Causes& causes) const { return FigureOf(causes, say_); }

 private:
  Wording say_;
};

Markup HeadOf(const Document& document) {
  const std::string policy =
      Formatted("default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'", kStyleHash,
                kScriptHash);
  std::string title = "inferdiag: ";
  for (const Prose::Run& run : document.title.runs()) title += run.text;
  return Tag("head", "",
             {Markup::Raw(R"(<meta charset="utf-8">)"),
              Markup::VoidElement("meta", {{"http-equiv", "Content-Security-Policy"}, {"content", policy}}),
              Markup::Raw(R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"),
              Markup::Raw(R"(<meta http-equiv="x-dns-prefetch-control" content="off">)"), Tag("title", "", {title}),
              Tag("style", "", {Markup::Raw(kStyle)})});
}

Markup BannerOf(const Document& document) {
  Markup badges;
  for (const Prose& badge : document.badges) badges += Tag("li", "", {badge});
  return Tag("header", NameOf(document.tone),
             {Markup::Raw(R"(<p class="brand">inferdiag</p>)"), Tag("h1", "", {document.title}),
              Tag("p", "quiet", {document.subtitle}), Tag("ul", "badges", {badges})});
}

}  // namespace

std::string ToHtml(const Document& document) {
  const HtmlWriter write(document.language);
  Markup sections;
  for (const Section& section : document.sections) {
    if (section.blocks.empty()) continue;
    Markup blocks = section.heading.empty() ? Markup() : Tag("h2", "", {section.heading});
    for (const Block& block : section.blocks) blocks += std::visit(write, block);
    sections += Tag("section", NameOf(section.tone), {blocks});
  }
  const Markup body = Tag("body", "",
                          {BannerOf(document), Tag("main", "", {sections}), Tag("footer", "quiet", {document.footer}),
                           Tag("script", "", {Markup::Raw(kScript)})});
  Markup page = Markup::Raw("<!DOCTYPE html>\n");
  page += Markup::Element("html", {{"lang", document.language == Language::kChinese ? "zh-CN" : "en"}},
                          {HeadOf(document), body});
  return page.html() + "\n";
}

}  // namespace inferdiag::core::sharing
