#pragma once

#include <string>
#include <string_view>

#include "render/output.h"

namespace inferdiag::core {

// Returns valid UTF-8. A character that could move the cursor or reorder the text becomes an escape such as \u001b.
std::string Printable(std::string_view text);

// The number of columns that valid UTF-8 takes in a terminal.
size_t Columns(std::string_view text);

// Builds text for a terminal. All text is made printable, so nothing from a log can control the terminal.
class Terminal {
 public:
  enum class Style { kPlain, kStrong, kError, kWarning, kGood, kMargin };

  explicit Terminal(TerminalOptions options) : options_(options) {}

  Terminal& Write(std::string_view text, Style style = Style::kPlain);
  // Breaks lines between words, and continues at column `indent`. Code between backticks is never broken.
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
