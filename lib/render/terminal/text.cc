#include <absl/strings/str_format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "render/back_ends.h"
#include "render/describe.h"
#include "render/excerpt.h"
#include "render/terminal/page.h"

namespace inferdiag::core::render {
namespace {

Terminal::Style StyleOf(Tone tone, Terminal::Style neutral) {
  const std::array styles = {neutral, Terminal::Style::kGood, Terminal::Style::kWarning, Terminal::Style::kError};
  return styles.at(static_cast<size_t>(tone));
}

std::string PlainTextOf(const Prose& prose) {
  std::string plain;
  for (const auto& [kind, text] : prose.runs()) plain += kind == Prose::Run::Kind::kCode ? "`" + text + "`" : text;
  return plain;
}

// Writes each kind of block to a Page.
class TerminalWriter {
 public:
  TerminalWriter(Page& page, Language language, size_t width) : page_(page), translate_(language), width_(width) {}

  void operator()(const Paragraph& paragraph) const { page_.Remark(paragraph.label, PlainTextOf(paragraph.text)); }

  void operator()(const Bullets& bullets) const {
    Message label = bullets.label;
    for (const Prose& item : bullets.items) page_.Remark(std::exchange(label, {}), PlainTextOf(item));
  }

  void operator()(const Pairs& pairs) const {
    for (const auto& [name, value, tone] : pairs.items)
      page_.Row(name, PlainTextOf(value), StyleOf(tone, Style::kPlain));
  }

  void operator()(const Table& table) const {
    Message label = table.label;
    for (const std::vector<Prose>& row : table.rows) {
      const std::string first = PlainTextOf(row.front());
      std::vector<std::string> others(row.size() - 1);
      std::transform(row.begin() + 1, row.end(), others.begin(), PlainTextOf);
      if (table.label.en.empty()) {
        page_.Headline(first, Style::kStrong, translate_.Join(others));
      } else {
        page_.Remark(std::exchange(label, {}), absl::StrFormat("%s: %s", first, translate_.Join(others)));
      }
    }
  }

  void operator()(const Command& command) const { page_.Command(command.label, command.text); }

  void operator()(const Steps& steps) const { page_.Fixes(steps.label, steps.fixes); }

  void operator()(const Listing& listing) const {
    if (!listing.caption.empty()) page_.Pointer(listing.caption);
    if (listing.padded) page_.Rule();
    for (const auto& [role, evidence] : listing.lines) {
      page_.Quote(role == Listing::Line::Role::kCause ? evidence : Evidence{evidence.place, evidence.text});
    }
    if (listing.padded) page_.Rule();
  }

  // A view for the terminal has no figures.
  void operator()(const Timeline& /*unused*/) const {}
  void operator()(const MemoryBars& /*unused*/) const {}

  // The largest groups in full, and then one line for each smaller group.
  void operator()(const Causes& causes) const {
    constexpr size_t kGroupsInFull = 20;
    const std::span<const Causes::Cause> all = causes.items;
    for (const Causes::Cause& cause : all.first(std::min(all.size(), kGroupsInFull))) WriteInFull(cause);
    if (all.size() <= kGroupsInFull) return;
    page_.Headline(translate_(messages::kSmallerGroups), Style::kError, translate_(messages::kWhereTheRestIs));
    for (const Causes::Cause& cause : all.subspan(kGroupsInFull)) {
      const std::string title = Shortened({.text = PlainTextOf(cause.title)}, width_ / 2);
      page_.Row(DescribeFileCount(cause.files.size(), translate_), title + translate_.InBrackets(cause.where));
    }
    page_.Blank();
  }

 private:
  using Style = Terminal::Style;

  void WriteInFull(const Causes::Cause& cause) const {
    constexpr size_t kMostListed = 4;
    constexpr size_t kMostFiles = 2;
    const std::string label = absl::StrFormat("%s [%s]", DescribeFileCount(cause.files.size(), translate_), cause.id);
    page_.Headline(label, Style::kError, PlainTextOf(cause.title));
    page_.Pointer(cause.files.size() == 1 ? cause.where : translate_(messages::kForExample, cause.where));
    if (!cause.example.text.empty()) page_.Quote(cause.example);
    if (!cause.status.empty()) page_.Remark(messages::kStatus, cause.status);
    WriteNames(messages::kEngines, cause.engines, kMostListed);
    WriteNames(messages::kDevices, cause.devices, kMostListed);
    if (!cause.fix.text.empty()) page_.Fixes(cause.status.empty() ? messages::kFix : messages::kStep, {cause.fix});
    WriteNames(messages::kAlsoIn, {cause.files.begin() + 1, cause.files.end()}, kMostFiles);
    page_.Blank();
  }

  void WriteNames(const Message& label, const std::vector<std::string>& names, size_t most) const {
    if (!names.empty()) page_.Remark(label, translate_.JoinFirstFew(names, most));
  }

  Page& page_;
  Translator translate_;
  size_t width_;
};

}  // namespace

std::string ToTerminalText(const View& view, TerminalOptions options) {
  Page page(view.language, options, view.margin);
  const TerminalWriter write(page, view.language, options.width);
  for (const Section& section : view.sections) {
    const auto& [label, title, tone] = section.headline;
    if (!label.empty()) page.Headline(label, StyleOf(tone, Terminal::Style::kStrong), title);
    for (const Block& block : section.blocks) std::visit(write, block);
    if (section.blank_line_after) page.Blank();
  }
  if (!view.conclusion.empty()) page.Closing(view.conclusion);
  page.CommandOnItsOwnLine(view.next_command.label, view.next_command.text);
  return std::move(page).Take();
}

}  // namespace inferdiag::core::render
