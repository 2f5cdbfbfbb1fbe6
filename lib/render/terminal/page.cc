#include "render/terminal/page.h"

#include <algorithm>

#include "render/excerpt.h"

namespace inferdiag::core {

void Page::Headline(std::string_view label, Style style, std::string_view title) {
  terminal_.Write(label, style).Write(": ", Style::kStrong).Wrap(title, margin_ + 3, Style::kStrong).EndLine();
}

void Page::Pointer(std::string_view place) {
  terminal_.PadTo(margin_).Write("--> ", Style::kMargin).Wrap(place, margin_ + 4).EndLine();
}

void Page::Quote(const Evidence& evidence) {
  const std::string number = evidence.place.line ? std::to_string(*evidence.place.line) : "";
  terminal_.PadTo(margin_ - std::min(margin_, number.size())).Write(number + " | ", Style::kMargin);
  const size_t room = terminal_.width() - std::min(terminal_.width() / 2, terminal_.column() + 3 * kEllipsis.size());
  const Excerpt excerpt = ExcerptOf(evidence, room);
  const size_t begin = terminal_.Write(excerpt.before).column();
  const size_t end = terminal_.Write(excerpt.matched).column();
  terminal_.Write(excerpt.after).EndLine();
  if (end == begin) return;
  terminal_.PadTo(margin_).Write(" |", Style::kMargin).PadTo(begin);
  terminal_.Write(std::string(end - begin, '^'), Style::kError).EndLine();
}

void Page::Rule() { terminal_.PadTo(margin_).Write(" |", Style::kMargin).EndLine(); }

void Page::Remark(std::string_view label, std::string_view text, Style style) {
  if (!label.empty()) terminal_.PadTo(margin_).Write(" = ", Style::kMargin).Write(label, style).Write(": ");
  terminal_.PadTo(TextColumn()).Wrap(text, TextColumn()).EndLine();
}

void Page::Fixes(const Message& numbered_label, const std::vector<Fix>& fixes) {
  int64_t number = 0;
  for (const Fix& fix : fixes) {
    const std::string cost = fix.cost.empty() ? "" : translate_(messages::kCost, fix.cost);
    Remark(translate_(numbered_label, ++number), fix.text + cost, Style::kGood);
    Command(messages::kRun, fix.command);
    Command(messages::kCheck, fix.check);
  }
}

void Page::Command(const Message& label, std::string_view command) {
  if (!command.empty()) terminal_.PadTo(TextColumn()).Write(translate_(label), Style::kMargin).Write(command).EndLine();
}

void Page::Closing(std::string_view text) { terminal_.Write("inferdiag: ", Style::kStrong).Write(text).EndLine(); }

void Page::CommandOnItsOwnLine(const Message& label, std::string_view command) {
  if (!command.empty()) terminal_.Write(translate_(label), Style::kGood).EndLine().Write(command).EndLine();
}

void Page::Row(std::string_view name, std::string_view text, Style style) {
  terminal_.PadTo(margin_).Write(name).Write(" ").PadTo(TextColumn() + 1).Wrap(text, TextColumn() + 1, style).EndLine();
}

size_t Page::TextColumn() const {
  constexpr size_t kLabelColumns = 13;
  return margin_ + kLabelColumns;
}

}  // namespace inferdiag::core
