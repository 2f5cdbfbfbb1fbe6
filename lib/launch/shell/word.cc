#include "launch/shell/word.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/text.h"
#include "match/pattern.h"

namespace inferdiag::core {

Word WordOf(std::string_view text, int64_t line) {
  static const auto& variable = *new Pattern(R"(\$[\w{(@*])");
  static const auto& only_variables = *new Pattern(R"((?:[\w./:,=+@%-]|\$(?:\w+|\{\w+\}|@))*)");
  const bool resolved = text.find('$') == std::string_view::npos || !variable.OccursIn(text);
  const bool needs_no_quotes = !resolved && only_variables.MatchesAllOf(text);
  static const auto& required_variable = *new Pattern(R"(\$\{\w+:?\?[\w ]*\})");
  if (!resolved && required_variable.MatchesAllOf(text))
    return {std::string(text), '"' + std::string(text) + '"', false, line};
  return {std::string(text), needs_no_quotes ? std::string(text) : ShellWord(text), resolved, line};
}

std::vector<Word> WordsOf(const std::vector<std::string>& texts, int64_t line) {
  std::vector<Word> words;
  words.reserve(texts.size());
  for (const std::string& text : texts) words.push_back(WordOf(text, line));
  return words;
}

std::string QuotePath(std::string_view text) {
  return text.starts_with("~/") ? "~/" + ShellWord(text.substr(2)) : ShellWord(text);
}

std::string_view LeadingVariableName(std::string_view text) {
  if (text.empty() || absl::ascii_isdigit(text.front())) return {};
  const auto in_name = [](char byte) { return absl::ascii_isalnum(byte) || byte == '_'; };
  return text.substr(0, std::find_if_not(text.begin(), text.end(), in_name) - text.begin());
}

size_t LengthOfAssignedName(std::string_view text) {
  const size_t length = LeadingVariableName(text).size();
  return text.substr(length).starts_with('=') ? length : 0;
}

Option VariableOf(const Word& assignment) {
  const size_t length = LengthOfAssignedName(assignment.text);
  Option variable{assignment.text.substr(0, length), WordOf(assignment.text.substr(length + 1), assignment.line)};
  variable.value.resolved = assignment.resolved;
  // A shell treats a word as an assignment only if the name is outside the quotes.
  const bool name_is_bare = LengthOfAssignedName(assignment.written) == length;
  variable.written = name_is_bare ? assignment.written : variable.name + "=" + variable.value.written;
  return variable;
}

}  // namespace inferdiag::core
