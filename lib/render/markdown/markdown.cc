#include <absl/strings/str_format.h>

#include <algorithm>
#include <span>

#include "render/back_ends.h"
#include "render/excerpt.h"
#include "render/markdown/markdown_text.h"
#include "render/terminal/terminal.h"
#include "render/translator.h"

namespace inferdiag::core::render {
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

// Gives the lines of each kind of block, without a blank line after them.
class MarkdownWriter {
 public:
  explicit MarkdownWriter(Language language) : translate_(language) {}

  std::string operator()(const Prose& prose) const { return markdown::Line(prose) + "\n"; }

  std::string operator()(const Paragraph& paragraph) const { return (*this)(paragraph.text); }

  std::string operator()(const Bullets& bullets) const { return List(bullets.items, kMostBullets); }

  std::string operator()(const Pairs& pairs) const {
    std::vector<Prose> items;
    items.reserve(pairs.items.size());
    for (const Pairs::Pair& it : pairs.items) {
      items.push_back(Prose::Words(it.name).Append(it.value, translate_(messages::kColon)));
    }
    return List(items, kMostPairs);
  }

  std::string operator()(const Table& table) const {
    std::string text;
    for (const Message& heading : table.header) text += absl::StrFormat("| %s ", translate_(heading));
    text += "|\n";
    for (size_t column = 0; column < table.header.size(); ++column) text += "|---";
    text += "|\n";
    for (const std::vector<Prose>& row : Leading(table.rows, kMostRows)) {
      for (const Prose& cell : row) text += absl::StrFormat("| %s ", markdown::Cell(cell));
      text += "|\n";
    }
    if (table.rows.size() > kMostRows) text += absl::StrFormat("\n%s\n", More(table.rows.size(), kMostRows));
    return text;
  }

  std::string operator()(const Command& command) const { return Fenced(command.text, ""); }

  std::string operator()(const Steps& steps) const {
    std::string text;
    int number = 0;
    for (const Fix& fix : steps.fixes) {
      const std::string mark = absl::StrFormat("%d. ", ++number);
      const std::string indent(mark.size(), ' ');
      const Prose cost = Prose::Words(fix.cost.empty() ? "" : translate_(messages::kCostOnPage, fix.cost));
      text.append(mark).append((*this)(Prose::Words(fix.text).Append(cost, " ")));
      const auto add_command = [&](const Message& label, const std::string& command) {
        if (!command.empty()) text += absl::StrFormat("\n%s%s\n%s", indent, translate_(label), Fenced(command, indent));
      };
      add_command(messages::kRunOnPage, fix.command);
      add_command(messages::kCheckOnPage, fix.check);
    }
    return text;
  }

  std::string operator()(const Listing& listing) const {
    const auto number = [](const Listing::Line& line) {
      return line.evidence.place.line ? std::to_string(*line.evidence.place.line) : "";
    };
    const auto width = static_cast<int>(number(listing.lines.back()).size());
    std::vector<std::string> lines;
    if (!listing.caption.empty()) lines.push_back(Printable(listing.caption));
    for (const Listing::Line& line : listing.lines) {
      lines.push_back(absl::StrFormat("%c %*s | %s", line.role == Listing::Line::Role::kCause ? '>' : ' ', width,
                                      number(line), Printable(Shortened(line.evidence, kQuoteBytes))));
    }
    return markdown::Fenced("text", Join(lines, "\n"));
  }

  std::string operator()(const Timeline& timeline) const {
    Table table{
        .header = {messages::kProcessHeading, messages::kPartHeading, messages::kWhenHeading, messages::kLineHeading}};
    for (const Timeline::Lane& lane : timeline.lanes) {
      table.rows.push_back({Prose::Words(lane.process), Prose::Words(lane.part), Prose::Words(lane.when),
                            Quote(lane.where, lane.quote)});
    }
    return (*this)(table);
  }

  // The lines of arithmetic that follow the bars give the same figures.
  std::string operator()(const MemoryBars& /*unused*/) const { return ""; }

  std::string operator()(const Causes& causes) const {
    Table table{.header = {messages::kFilesHeading, messages::kCauseHeading, messages::kEnginesHeading,
                           messages::kDevicesHeading, messages::kExampleHeading, messages::kFixHeading}};
    for (const Causes::Cause& cause : causes.items) {
      const Prose status = Prose::Words(translate_.InBrackets(cause.status));
      table.rows.push_back({Prose::Words(std::to_string(cause.files.size())), Prose(cause.title).Append(status),
                            Names(cause.engines), Names(cause.devices), Quote(cause.where, Shortened(cause.example)),
                            Prose::Words(cause.fix.text)});
    }
    return (*this)(table);
  }

 private:
  static std::string Fenced(std::string_view command, std::string_view indent) {
    return markdown::Fenced("sh", Printable(command), indent);
  }

  // Such as "and 5 more". Empty if all items are shown.
  std::string More(size_t count, size_t shown) const {
    return count > shown ? translate_(messages::kAndMore, count - shown) : "";
  }

  std::string List(const std::vector<Prose>& items, size_t most) const {
    std::string text;
    for (const Prose& item : Leading(items, most)) text.append("- ").append((*this)(item));
    if (items.size() > most) text += absl::StrFormat("- %s\n", More(items.size(), most));
    return text;
  }

  Prose Names(const std::vector<std::string>& names) const {
    return Prose::Words(translate_.JoinFirstFew(names, kMostNames));
  }

  Prose Quote(std::string_view where, std::string_view text) const {
    return Prose::Words(where).Append(Prose::Quote(text), translate_(messages::kColon));
  }

  Translator translate_;
};

}  // namespace

std::string ToMarkdown(const View& view) {
  const MarkdownWriter write(view.language);
  Prose badges;
  for (const Prose& badge : view.badges) badges.Append(badge, " · ");
  std::vector<std::string> blocks = {"## " + write(view.title), write(view.subtitle), write(badges)};
  for (const Section& section : view.sections) {
    if (section.blocks.empty() || section.too_long_for_markdown) continue;
    if (!section.heading.empty()) blocks.push_back("### " + write(section.heading));
    for (const Block& block : section.blocks) blocks.push_back(std::visit(write, block));
  }
  blocks.push_back("> " + write(view.footer));
  std::erase_if(blocks, [](const std::string& block) { return Trim(block).empty(); });
  return Join(blocks, "\n");
}

}  // namespace inferdiag::core::render
