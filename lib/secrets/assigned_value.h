#pragma once

#include <string_view>

namespace inferdiag::core {

// The value after a name, in a command, a config file or a printed object. For `api_key='a b', port=1`, the text is `a
// b` and the rest is `', port=1`.
struct AssignedValue {
  enum class Form { kBare, kQuoted, kBracketed };

  Form form = Form::kBare;
  std::string_view text;  // Without its quotes or brackets.
  std::string_view rest;  // What follows on the line.
};

// Reads the value that `text` starts with. If a quote or a bracket is not closed, the value is the rest of the line.
AssignedValue ValueAtStartOf(std::string_view text);

// Returns the quote that `text` starts with, or an empty view. JSON inside JSON has backslashes before its quotes, and
// they are returned as part of the quote.
std::string_view OpeningQuote(std::string_view text);

}  // namespace inferdiag::core
