#include "expr/value_pattern.h"

#include <absl/strings/ascii.h>

namespace inferdiag::core {
namespace {

constexpr std::string_view kAnything = ".*";

// The whole becomes ".", which decides nothing, if it has syntax that this does not follow.
std::vector<std::string_view> AlternativesIn(std::string_view source) {
  for (const std::string_view unfollowed : {"\\Q", "[]", "[^]", "[:"}) {
    if (source.find(unfollowed) != std::string_view::npos) return {"."};
  }
  std::vector<std::string_view> alternatives;
  size_t begin = 0;
  int depth = 0;
  bool in_class = false;
  for (size_t at = 0; at < source.size(); at += source[at] == '\\' ? 2 : 1) {
    in_class = source[at] == '[' || (in_class && source[at] != ']');
    if (in_class) continue;
    // Flags that are not in a group of their own reach into later alternatives.
    const bool sets_flags =
        source.substr(at).starts_with("(?") && source.find_first_of(":<", at) > source.find(')', at);
    if (sets_flags) return {"."};
    if (source[at] == '(') ++depth;
    if (source[at] == ')' && --depth < 0) return {"."};
    if (source[at] != '|' || depth > 0) continue;
    alternatives.push_back(source.substr(begin, at - begin));
    begin = at + 1;
  }
  alternatives.push_back(source.substr(begin));
  return alternatives;
}

bool IsLiteral(char byte) {
  return absl::ascii_isalnum(byte) || std::string_view(" _-,/=:@").find(byte) != std::string_view::npos;
}

}  // namespace

ValuePattern::ValuePattern(std::string_view source) : regex_(std::string("(?i:").append(source).append(")")) {
  for (const std::string_view alternative : AlternativesIn(source))
    alternatives_.push_back(ReadAlternative(alternative));
}

ValuePattern::Alternative ValuePattern::ReadAlternative(std::string_view source) {
  Alternative alternative{.anywhere = source.starts_with(kAnything)};
  source.remove_prefix(alternative.anywhere ? kAnything.size() : 0);
  while (!source.empty() && IsLiteral(source.front()) && source.substr(1, 1).find_first_of("?*+{") != 0) {
    alternative.letters += absl::ascii_tolower(source.front());
    source.remove_prefix(1);
  }
  alternative.then = source == kAnything ? Alternative::Then::kAnything : Alternative::Then::kMore;
  if (source.empty()) alternative.then = Alternative::Then::kEnd;
  return alternative;
}

bool ValuePattern::MatchesAllOf(std::string_view text) const {
  const std::string lower = Lower(text);
  // A dot matches no line feed.
  bool undecided = lower.find('\n') != std::string::npos;
  for (size_t next = 0; next < alternatives_.size() && !undecided; ++next) {
    const auto& [anywhere, letters, then] = alternatives_[next];
    if (anywhere ? lower.find(letters) == std::string::npos : !lower.starts_with(letters)) continue;
    if (then == Alternative::Then::kAnything) return true;
    if (then == Alternative::Then::kEnd && (anywhere ? lower.ends_with(letters) : lower == letters)) return true;
    undecided = then == Alternative::Then::kMore;
  }
  return undecided && regex_.MatchesAllOf(text);
}

}  // namespace inferdiag::core
