#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include "render/back_ends.h"
#include "render/html/html_figures.h"
#include "render/html/markup.h"
#include "render/html/page_files.h"  // The build makes it from page.css and page.js.

namespace inferdiag::core::render {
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
  explicit HtmlWriter(Language language) : translate_(language) {}

  Markup operator()(const Paragraph& paragraph) const { return Tag("p", "", {paragraph.text}); }

  Markup operator()(const Bullets& bullets) const {
    return Folded("ul", TagEach("li", bullets.items), kBulletsUnfolded, translate_);
  }

  Markup operator()(const Pairs& pairs) const {
    Markup items;
    for (const Pairs::Pair& it : pairs.items)
      items += Tag("div", "", {Tag("dt", "", {it.name}), Tag("dd", "", {it.value})});
    return Tag("dl", "", {items});
  }

  Markup operator()(const Table& table) const {
    Markup rows;
    for (const std::vector<Prose>& row : table.rows) rows += Tag("tr", "", {TagEach("td", row)});
    return Tag("table", "", {HeaderOf(table.header, translate_), Tag("tbody", "", {rows})});
  }

  Markup operator()(const Command& command) const { return Tag("pre", "command", {command.text}); }

  Markup operator()(const Steps& steps) const {
    Markup items;
    for (const Fix& fix : steps.fixes) {
      Markup item = Prose::Words(fix.text);
      if (!fix.cost.empty()) item += Tag("p", "quiet", {Prose::Words(translate_(messages::kCostOnPage, fix.cost))});
      for (const Command& it :
           {Command{messages::kRunOnPage, fix.command}, Command{messages::kCheckOnPage, fix.check}}) {
        if (!it.text.empty())
          item += Tag("div", "labelled", {Tag("span", "quiet", {translate_(it.label)}), (*this)(it)});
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
    return Tag("figure", "listing",
               {listing.caption.empty() ? Markup() : Tag("figcaption", "", {listing.caption}), lines});
  }

  Markup operator()(const Timeline& timeline) const { return FigureOf(timeline, translate_); }
  Markup operator()(const MemoryBars& memory) const { return FigureOf(memory, translate_); }
  Markup operator()(const Causes& causes) const { return FigureOf(causes, translate_); }

 private:
  Translator translate_;
};

// The page's policy lets a browser use only the style and the script that have these hashes.
std::string PolicyHash(Literal sha256) { return "sha256-" + absl::Base64Escape(std::string(sha256.text())); }

Markup HeadOf(const View& view) {
  const std::string policy =
      absl::StrFormat("default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'",
                      PolicyHash(kStyleSha256), PolicyHash(kScriptSha256));
  std::string title = "inferdiag: ";
  for (const Prose::Run& run : view.title.runs()) title += run.text;
  return Tag("head", "",
             {Markup::Raw(R"(<meta charset="utf-8">)"),
              Markup::VoidElement("meta", {{"http-equiv", "Content-Security-Policy"}, {"content", policy}}),
              Markup::Raw(R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"),
              Markup::Raw(R"(<meta http-equiv="x-dns-prefetch-control" content="off">)"), Tag("title", "", {title}),
              Tag("style", "", {Markup::Raw(kStyle)})});
}

Markup BannerOf(const View& view) {
  return Tag("header", NameOf(view.tone),
             {Markup::Raw(R"(<p class="brand">inferdiag</p>)"), Tag("h1", "", {view.title}),
              Tag("p", "quiet", {view.subtitle}), Tag("ul", "badges", {TagEach("li", view.badges)})});
}

}  // namespace

std::string ToHtml(const View& view) {
  const HtmlWriter write(view.language);
  Markup sections;
  for (const Section& section : view.sections) {
    if (section.blocks.empty()) continue;
    Markup blocks = section.heading.empty() ? Markup() : Tag("h2", "", {section.heading});
    for (const Block& block : section.blocks) blocks += std::visit(write, block);
    sections += Tag("section", NameOf(section.tone), {blocks});
  }
  const Markup body = Tag("body", "",
                          {BannerOf(view), Tag("main", "", {sections}), Tag("footer", "quiet", {view.footer}),
                           Tag("script", "", {Markup::Raw(kScript)})});
  Markup page = Markup::Raw("<!DOCTYPE html>\n");
  page +=
      Markup::Element("html", {{"lang", view.language == Language::kChinese ? "zh-CN" : "en"}}, {HeadOf(view), body});
  return page.html() + "\n";
}

}  // namespace inferdiag::core::render
