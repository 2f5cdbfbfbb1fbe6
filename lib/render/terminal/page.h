#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/language.h"
#include "render/terminal/terminal.h"
#include "result/report.h"

namespace inferdiag::core {

// The layout that reports and rule pages share: a headline, quoted lines, then labelled remarks, as a compiler has it.
class Page {
 public:
  Page(Language language, TerminalOptions options, size_t margin)
      : language_(language), terminal_(options), margin_(margin) {}

  void Headline(std::string_view label, Terminal::Style style, std::string_view title);
  void Pointer(std::string_view place);
  void Quote(const Evidence& evidence);
  void Rule();
  void Remark(std::string_view label, std::string_view text, Terminal::Style style = Terminal::Style::kStrong);
  void Remark(const Phrase& label, std::string_view text) { Remark(Say(label), text); }
  void Fixes(const Phrase& numbered_label, const std::vector<Fix>& fixes);
  void Command(const Phrase& label, std::string_view command);
  void Row(std::string_view name, std::string_view text, Terminal::Style style = Terminal::Style::kPlain);
  void Blank() { terminal_.EndLine(); }
  void Closing(std::string_view text);
  // On a line of its own, to be copied.
  void Suggestion(const Phrase& label, std::string_view command);

  std::string_view Say(const Phrase& phrase) const { return phrase.In(language_); }
  std::string Say(const Phrase& phrase, std::string_view value) const;
  std::string Say(const Phrase& phrase, int64_t value) const { return Say(phrase, std::to_string(value)); }
  // The engine, the device and the model in a few words.
  std::string SetupLine(const NameMap<Fact>& facts) const;
  // Leaves out empty parts.
  std::string Join(const std::vector<std::string>& parts, const Phrase& separator) const;

  // The part of the text round its match, in about `room` bytes.
  static std::string Shortened(const Evidence& evidence, size_t room);

  std::string Take() && { return std::move(terminal_).Take(); }

 private:
  size_t TextColumn() const;

  Language language_;
  Terminal terminal_;
  size_t margin_;  // The width of the line numbers.
};

}  // namespace inferdiag::core
