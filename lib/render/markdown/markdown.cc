#include "render/markdown/markdown.h"

#include <algorithm>
#include <span>

#include "base/formatted.h"
#include "render/document_phrases.h"
#include "render/markdown/markdown_text.h"
#include "render/terminal/page.h"
#include "render/wording.h"

namespace inferdiag::core::sharing {
namespace {

constexpr size_t kMostBullets = 8;
constexpr size_t kMostPairs = 40;
constexpr size_t kMostRows = 20;
constexpr size_t kMostNames = 3;
constexpr size_t kQuoteBytes = 600;

template <typename Item>
std::span<const Item> Leading(const std::vector<Item>& items, size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

// Each block's lines, with no blank one after them.
class MarkdownWriter {
 public:
  explicit MarkdownWriter(Language language) : say_(language) {}

  std::string operator()(const Prose& prose) const { return markdown::Line(prose) + "\n"; }

  std::string operator()(const Bullets& bullets) const { return List(bullets.items, kMostBullets); }

  std::string operator()(const Pairs& pairs) const {
    std::vector<Prose> items;
    items.reserve(pairs.items.size());
    for (const auto& [name, value] : pairs.items)
      items.push_back(Prose::Words(name).Append(value, say_(words::kColon)));
    return List(items, kMostPairs);
  }

  std::string operator()(const Table& table) const {
    std::string text = Formatted("| %s |\n", Join(table.header, " | "));
    for (size_t column = 0; column < table.header.size(); ++column) text += "|---";
    text += "|\n";
    for (const std::vector<Prose>& row : Leading(table.rows, kMostRows)) {
      for (const Prose& cell : row) text += Formatted("| %s ", markdown::Cell(cell));
      text += "|\n";
    }
    if (table.rows.size() > kMostRows) text += Formatted("\n%s\n", More(table.rows.size(), kMostRows));
    return text;
  }

  std::string operator()(const Verbatim& verbatim) const { return Fenced(verbatim, ""); }

  std::string operator()(const Steps& steps) const {
    std::string text;
    int number = 0;
    for (const Steps::Step& step : steps.items) {
      const std::string mark = Formatted("%d. ", ++number);
      const std::string indent(mark.size(), ' ');
      text.append(mark).append((*this)(Prose(step.text).Append(step.cost, " ")));
      for (const auto& [label, command] : step.commands) {
        text += Formatted("\n%s%s\n%s", indent, label, Fenced(command, indent));
      }
    }
    return text;
  }

  std::string operator()(const Listing& listing) const {
    const auto number = [](const Listing::Line& line) {
      return line.evidence.place.line ? std::to_string(*line.evidence.place.line) : "";
    };
    const auto width = static_cast<int>(number(listing.lines.back()).size());
    std::vector<std::string> lines;
    if (!listing.file.empty()) lines.push_back(Printable(listing.file));
    for (const Listing::Line& line : listing.lines) {
      lines.push_back(Formatted("%c %*s | %s", line.role == Listing::Line::Role::kCause ? '>' : ' ', width,
                                number(line), Printable(Page::Shortened(line.evidence, kQuoteBytes))));
    }
    return markdown::Fenced("text", Join(lines, "\n"));
  }

  std::string operator()(const Timeline& timeline) const {
    Table table{{say_(words::kProcess), say_(words::kPart), say_(words::kWhen), say_(words::kLogLine)}};
    for (const Timeline::Lane& lane : timeline.lanes) {
      table.rows.push_back(
          {Prose::Words(lane.who), Prose::Words(lane.part), Prose::Words(lane.when), Quote(lane.where, lane.quote)});
    }
    return (*this)(table);
  }

  // The sum beside them says it in words.
  std::string operator()(const MemoryBars& /*unused*/) const { return ""; }

  std::string operator()(const Causes& causes) const {
    Table table{{say_(words::kFiles), say_(words::kCause), say_(words::kEngines), say_(words::kDevices),
                 say_(words::kExample), say_(words::kFix)}};
    for (const Causes::Cause& cause : causes.items) {
      const Prose doubt = Prose::Words(cause.doubt.empty() ? "" : say_(words::kAside, cause.doubt));
      table.rows.push_back({Prose::Words(std::to_string(cause.files.size())), Prose(cause.title).Append(doubt),
                            Names(cause.engines), Names(cause.devices), Quote(cause.where, cause.quote), cause.fix});
    }
    return (*this)(table);
  }

 private:
  static std::string Fenced(const Verbatim& verbatim, std::string_view indent) {
    if (verbatim.is_command) return markdown::Fenced("sh", Printable(verbatim.text), indent);
    return markdown::Fenced("text", Trim(verbatim.text, "\n"), indent);
  }

  // Empty if all are shown.
  std::string More(size_t count, size_t shown) const {
    return count > shown ? say_(words::kAndMore, static_cast<int64_t>(count - shown)) : "";
  }

  std::string List(const std::vector<Prose>& items, size_t most) const {
    std::string text;
    for (const Prose& item : Leading(items, most)) text.append("- ").append((*this)(item));
    if (items.size() > most) text += Formatted("- %s\n", More(items.size(), most));
    return text;
  }

  Prose Names(std::vector<std::string> names) const {
    const std::string more = More(names.size(), kMostNames);
    names.resize(kMostNames);
    names.push_back(more);
    return Prose::Words(say_.Join(std::move(names)));
  }

  Prose Quote(std::string_view where, std::string_view text) const {
    return Prose::Words(where).Append(Prose::Code(text), say_(words::kColon));
  }

  Wording say_;
};

}  // namespace

std::string ToMarkdown(const Document& document) {
  const MarkdownWriter write(document.language);
  Prose badges;
  for (const Prose& badge : document.badges) badges.Append(badge, " · ");
  std::vector<std::string> blocks = {"## " + write(document.title), write(document.subtitle), write(badges)};
  for (const Section& section : document.sections) {
    if (section.blocks.empty() || section.length == Section::Length::kTooLongToPaste) continue;
    if (!section.heading.empty()) blocks.push_back("### " + write(section.heading));
    for (const Block& block : section.blocks) blocks.push_back(std::visit(write, block));
  }
  blocks.push_back("> " + write(document.footer));
  std::erase_if(blocks, [](const std::string& block) { return Trim(block).empty(); });
  return Join(blocks, "\n");
}

}  // namespace inferdiag::core::sharing
