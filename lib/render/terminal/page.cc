#include "render/terminal/page.h"

#include <algorithm>

#include "render/phrases.h"

namespace inferdiag::core {
namespace {

using Style = Terminal::Style;

constexpr std::string_view kCut = "...";

// A line cut to about `room` bytes, in three pieces of which the middle one matched.
struct Excerpt {
  std::string before;
  std::string matched;
  std::string after;
};

std::string KeepHead(std::string_view text, size_t room) {
  return text.size() <= room + kCut.size() ? std::string(text) : std::string(Head(text, room)).append(kCut);
}

std::string KeepTail(std::string_view text, size_t room) {
  if (text.size() <= room + kCut.size()) return std::string(text);
  return std::string(kCut).append(text.substr(Head(text, text.size() - room).size()));
}

Excerpt ExcerptOf(const Evidence& evidence, size_t room) {
  const std::string_view text = evidence.text;
  const std::string_view before = text.substr(0, evidence.match_begin);
  const std::string_view matched = text.substr(before.size(), evidence.match_end - evidence.match_begin);
  const std::string_view after = text.substr(before.size() + matched.size());

  Excerpt excerpt{.matched = std::string(matched)};
  if (matched.size() > room) {
    const std::string_view head = Head(matched, room * 2 / 3);
    excerpt.matched = std::string(head) + KeepTail(matched.substr(head.size()), room / 3);
  }
  room -= std::min(room, excerpt.matched.size());
  excerpt.before = KeepTail(before, std::max(room / 2, room - std::min(room, after.size())));
  excerpt.after = KeepHead(after, room - std::min(room, excerpt.before.size()));
  return excerpt;
}

}  // namespace

std::string Page::Shortened(const Evidence& evidence, size_t room) {
  const Excerpt excerpt = ExcerptOf(evidence, room);
  return excerpt.before + excerpt.matched + excerpt.after;
}

void Page::Headline(std::string_view label, Style style, std::string_view title) {
  terminal_.Write(label, style).Write(": ", Style::kStrong).Wrap(title, margin_ + 3, Style::kStrong).EndLine();
}

void Page::Pointer(std::string_view place) {
  terminal_.PadTo(margin_).Write("--> ", Style::kMargin).Wrap(place, margin_ + 4).EndLine();
}

void Page::Quote(const Evidence& evidence) {
  const std::string number = evidence.place.line ? std::to_string(*evidence.place.line) : "";
  terminal_.PadTo(margin_ - std::min(margin_, number.size())).Write(number + " | ", Style::kMargin);
  const size_t room = terminal_.width() - std::min(terminal_.width() / 2, terminal_.column() + 3 * kCut.size());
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

void Page::Fixes(const Phrase& numbered_label, const std::vector<Fix>& fixes) {
  int64_t number = 0;
  for (const Fix& fix : fixes) {
    const std::string cost = fix.cost.empty() ? "" : Say(phrases::kCost, fix.cost);
    Remark(Say(numbered_label, ++number), fix.text + cost, Style::kGood);
    Command(phrases::kRun, fix.command);
    Command(phrases::kCheck, fix.check);
  }
}

void Page::Command(const Phrase& label, std::string_view command) {
  // Never wrapped, so that it can be copied.
  if (!command.empty()) terminal_.PadTo(TextColumn()).Write(Say(label), Style::kMargin).Write(command).EndLine();
}

void Page::Closing(std::string_view text) { terminal_.Write("inferdiag: ", Style::kStrong).Write(text).EndLine(); }

std::string Page::SetupLine(const NameMap<Fact>& facts) const {
  constexpr size_t kBriefBytes = 80;
  const auto fact = [&](std::string_view name, std::string_view label = "") {
    const auto found = facts.find(name);
    return found == facts.end() || TextOf(found->second) == "none"
               ? ""
               : std::string(label) + Shortened({.text = TextOf(found->second)}, kBriefBytes);
  };
  const std::string device = fact("device");
  return Join({fact("engine") + fact("engine_version", " "), device.empty() ? fact("vendor") : device, fact("model"),
               fact("dtype"), fact("quantization", Say(phrases::kQuantization)), fact("tensor_parallel", "TP ")},
              phrases::kComma);
}

void Page::Suggestion(const Phrase& label, std::string_view command) {
  if (!command.empty()) terminal_.Write(Say(label), Style::kGood).EndLine().Write(command).EndLine();
}

void Page::Row(std::string_view name, std::string_view text, Style style) {
  terminal_.PadTo(margin_).Write(name).Write(" ").PadTo(TextColumn() + 1).Wrap(text, TextColumn() + 1, style).EndLine();
}

size_t Page::TextColumn() const {
  constexpr size_t kLabelColumns = 13;
  return margin_ + kLabelColumns;
}

std::string Page::Say(const Phrase& phrase, std::string_view value) const {
  return phrases::Filled(Say(phrase), {value});
}

std::string Page::Join(const std::vector<std::string>& parts, const Phrase& separator) const {
  std::string joined;
  for (const std::string& part : parts) {
    if (!part.empty()) joined.append(joined.empty() ? "" : Say(separator)).append(part);
  }
  return joined;
}

}  // namespace inferdiag::core
