#pragma once

#include <string>
#include <string_view>

#include "result/output.h"

namespace inferdiag::core {

// Valid UTF-8 in which whatever could move the cursor or reorder the text is spelt out.
std::string Printable(std::string_view text);

// The columns that valid UTF-8 takes.
size_t Columns(std::string_view text);

// Builds text for a terminal. All that it is given is made printable, so nothing from a log can act on the terminal.
class Terminal {
 public:
  enum class Style { kPlain, kStrong, kError, kWarning, kGood, kMargin };

  explicit Terminal(TerminalOptions options) : options_(options) {}

  Terminal& Write(std::string_view text, Style style = Style::kPlain);
  // Breaks between words, and goes on at column `indent`. What is between backticks is kept whole, to be copied.
  Terminal& Wrap(std::string_view text, size_t indent, Style style = Style::kPlain);
  Terminal& PadTo(size_t column);
  Terminal& EndLine();

  size_t column() const { return column_; }
  size_t width() const { return options_.width; }
  std::string Take() && { return std::move(text_); }

 private:
  TerminalOptions options_;
  std::string text_;
  size_t column_ = 0;
};

}  // namespace inferdiag::core
