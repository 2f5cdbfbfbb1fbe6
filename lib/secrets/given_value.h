#pragma once

#include <string_view>

namespace inferdiag::core {

// What a name is set to, in a command, a config, or the way a program prints an object.
struct GivenValue {
  enum class Form { kBare, kQuoted, kBracketed };

  Form form = Form::kBare;
  std::string_view text;  // Without its quotes or brackets.
  std::string_view rest;  // What follows on the line.
};

// A value that is not closed was cut short, and takes the rest of its line.
GivenValue ValueAtStartOf(std::string_view text);

// The quote that `text` begins with, if any. JSON inside JSON has backslashes before its quotes, and they are part of
// it.
std::string_view OpeningQuote(std::string_view text);

}  // namespace inferdiag::core
