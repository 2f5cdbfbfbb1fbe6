#include "match/pattern_syntax.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace inferdiag::core {
namespace {

// The size of `pattern` up to and including `end`, or its whole size.
size_t SizeThrough(std::string_view pattern, std::string_view end) {
  const size_t at = pattern.find(end, 1);
  return at == std::string_view::npos ? pattern.size() : at + end.size();
}

// The size of the escape, or the one byte, that `pattern` begins with.
size_t SizeOfCharacter(std::string_view pattern) {
  if (!pattern.starts_with('\\')) return 1;
  if (pattern.starts_with("\\x{") || pattern.starts_with("\\p{") || pattern.starts_with("\\P{")) {
    return SizeThrough(pattern, "}");
  }
  if (pattern.starts_with("\\Q")) return SizeThrough(pattern, "\\E");
  return std::min<size_t>(pattern.starts_with("\\x") ? 4 : 2, pattern.size());
}

size_t SizeOfClass(std::string_view pattern) {
  const size_t first = pattern.starts_with("[^") ? 2 : 1;
  size_t at = first;
  while (at < pattern.size() && (at == first || pattern[at] != ']')) {
    const std::string_view rest = pattern.substr(at);
    const bool is_named = rest.starts_with("[:") && rest.find(":]") < sizeof "[:^xdigit";
    at += is_named ? SizeThrough(rest, ":]") : SizeOfCharacter(rest);
  }
  return std::min(at + 1, pattern.size());
}

// Zero if `pattern` does not begin with a count such as {2} or {2,7}.
size_t SizeOfCount(std::string_view pattern) {
  constexpr std::string_view kDigits = "0123456789";
  size_t end = pattern.find_first_not_of(kDigits, 1);
  if (!pattern.starts_with('{') || end == 1 || end == std::string_view::npos) return 0;
  if (pattern[end] == ',') end = pattern.find_first_not_of(kDigits, end + 1);
  return end != std::string_view::npos && pattern[end] == '}' ? end + 1 : 0;
}

size_t SizeOfToken(std::string_view pattern) {
  if (pattern.starts_with('[')) return SizeOfClass(pattern);
  if (pattern.starts_with("(?P<") || pattern.starts_with("(?<")) return SizeThrough(pattern, ">");
  if (pattern.starts_with("(?")) return std::min(pattern.find_first_of(":)"), pattern.size() - 1) + 1;
  return std::max(SizeOfCount(pattern), SizeOfCharacter(pattern));
}

// Whether an escape or a byte may stand for one particular digit.
bool MayBeOneDigit(std::string_view character) {
  if (character.starts_with("\\x")) return character.starts_with("\\x{") || character.starts_with("\\x3");
  return std::ranges::any_of(character, absl::ascii_isdigit);
}

bool ClassReadsDigits(std::string_view token) {
  for (bool in_range = false; !token.empty();) {
    const bool is_all_digits = token.starts_with("0-9") && !in_range;
    const std::string_view character = token.substr(0, is_all_digits ? 3 : SizeOfCharacter(token));
    if (!is_all_digits && MayBeOneDigit(character)) return true;
    in_range = character == "-";
    token.remove_prefix(character.size());
  }
  return false;
}

}  // namespace

std::vector<std::string_view> TokensOf(std::string_view pattern) {
  std::vector<std::string_view> tokens;
  for (; !pattern.empty(); pattern.remove_prefix(tokens.back().size())) {
    tokens.push_back(pattern.substr(0, SizeOfToken(pattern)));
  }
  return tokens;
}

bool BeginsWithWildcard(std::string_view pattern) {
  bool at_start = true;
  for (const std::string_view token : TokensOf(pattern)) {
    if (at_start && (token == "." || token.starts_with("[^"))) return true;
    at_start = token == "|" || (at_start && (token == "^" || token.starts_with('(')));
  }
  return false;
}

bool ReadsDigits(std::string_view pattern) {
  return std::ranges::any_of(TokensOf(pattern), [](std::string_view token) {
    if (token.starts_with('[')) return ClassReadsDigits(token);
    return !token.starts_with('(') && !token.starts_with('{') && MayBeOneDigit(token);
  });
}

}  // namespace inferdiag::core
