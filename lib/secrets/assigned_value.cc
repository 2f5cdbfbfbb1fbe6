#include "secrets/assigned_value.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

// `line` starts inside a string that `quote` opened. Returns the offset at which the string ends.
size_t EndOfString(std::string_view line, std::string_view quote) {
  const size_t depth = quote.size();
  size_t backslashes = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == quote.back() && backslashes % (2 * depth) == depth - 1) {
      // Shells and some loggers do not escape an apostrophe, as in 'what's this'.
      const bool closes = at + 1 == line.size() || !absl::ascii_isalnum(line[at + 1]);
      if (closes) return at + 1 - depth;
    }
    backslashes = line[at] == '\\' ? backslashes + 1 : 0;
  }
  return line.size();
}

size_t EndOfBrackets(std::string_view line) {
  int depth = 1;
  for (size_t at = 0; at < line.size(); ++at) {
    if (const std::string_view quote = OpeningQuote(line.substr(at)); !quote.empty()) {
      at += EndOfString(line.substr(at + quote.size()), quote) + 2 * quote.size() - 1;
    } else if (line[at] == '[' || line[at] == '{') {
      ++depth;
    } else if ((line[at] == ']' || line[at] == '}') && --depth == 0) {
      return at;
    }
  }
  return line.size();
}

// A password may contain any punctuation. So an unquoted value ends only at the end of a word, or where the next
// setting starts.
size_t EndOfBareValue(std::string_view line) {
  constexpr std::string_view kClosing = ",;)]}.";
  const auto ends_word = [](std::string_view rest) {
    return rest.empty() || absl::ascii_isspace(rest.front()) || rest.starts_with('`') || !OpeningQuote(rest).empty() ||
           rest.starts_with("\\n") || rest.starts_with("</") || rest.starts_with("\xEF\xBC") ||
           rest.starts_with("\xE3\x80");
  };
  const auto starts_setting = [](std::string_view rest) {
    if (rest.substr(0, 1).find_first_of(",;&") != 0) return false;
    const auto* end = std::find_if_not(rest.begin() + 1, rest.end(),
                                       [](char it) { return absl::ascii_isalnum(it) || it == '_' || it == '-'; });
    return end - rest.begin() > 1 && end != rest.end() && *end == '=';
  };
  size_t end = 0;
  while (!ends_word(line.substr(end)) && !starts_setting(line.substr(end))) ++end;
  return line.substr(0, end).find_last_not_of(kClosing) + 1;
}

}  // namespace

std::string_view OpeningQuote(std::string_view text) {
  const size_t at = text.substr(0, 8).find_first_not_of('\\');
  return at != std::string_view::npos && (text[at] == '"' || text[at] == '\'') ? text.substr(0, at + 1) : "";
}

AssignedValue ValueAtStartOf(std::string_view text) {
  std::string_view line = text.substr(0, limits::kLineBytes);
  line = line.substr(0, line.find('\n'));
  if (line.starts_with("b'") || line.starts_with("b\"") || line.starts_with("$'")) line.remove_prefix(1);
  const auto value = [&](AssignedValue::Form form, size_t size) {
    return AssignedValue{form, line.substr(0, size), line.substr(size)};
  };
  if (const std::string_view quote = OpeningQuote(line); !quote.empty()) {
    line.remove_prefix(quote.size());
    return value(AssignedValue::Form::kQuoted, EndOfString(line, quote));
  }
  if (line.starts_with('[') || line.starts_with('{')) {
    line.remove_prefix(1);
    return value(AssignedValue::Form::kBracketed, EndOfBrackets(line));
  }
  return value(AssignedValue::Form::kBare, EndOfBareValue(line));
}

}  // namespace inferdiag::core
