#include "match/pattern_list.h"

#include <algorithm>

#include "match/literals/pattern_syntax.h"

namespace inferdiag::core {

const PatternList::Joined* PatternList::JoinedIfWorthIt() const {
  constexpr int kTextsBeforeJoining = 1500;
  if (const Joined* joined = joined_.Peek()) return joined;
  if (texts_seen_.fetch_add(1, std::memory_order_relaxed) < kTextsBeforeJoining) return nullptr;
  return &joined_.Get([this] { return Join(); });
}

bool PatternList::MayMatchStartOf(std::string_view text) const {
  const Joined* joined = JoinedIfWorthIt();
  return joined == nullptr || !joined->left_out.empty() || joined->pattern.OccursAtStartOf(text);
}

std::optional<size_t> PatternList::LengthAtStartOf(std::string_view text, const FoldedText& folded) const {
  const auto first_among = [&](const std::vector<Pattern>& patterns) -> std::optional<size_t> {
    for (const Pattern& pattern : patterns) {
      if (!MayOccurIn(folded, pattern)) continue;
      if (const std::optional<size_t> length = pattern.LengthAtStartOf(text)) return length;
    }
    return std::nullopt;
  };
  if (const Joined* joined = JoinedIfWorthIt()) {
    const std::optional<size_t> together = joined->pattern.LengthAtStartOf(text);
    const std::optional<size_t> left_out = first_among(joined->left_out);
    if (!together || !left_out) return together ? together : left_out;
  }
  return first_among(patterns_);
}

PatternList::Joined PatternList::Join() const {
  constexpr std::string_view kMatchesNothing = R"([^\x00-\xFF])";
  std::string source(kMatchesNothing);
  std::vector<Pattern> left_out;
  for (const Pattern& pattern : patterns_) {
    // Joined to the others, such a pattern would make the automaton read every line to its end.
    if (BeginsWithWildcard(pattern.source())) {
      left_out.push_back(pattern);
      continue;
    }
    source += "|(?:";
    for (const std::string_view token : TokensOf(pattern.source())) source += token.starts_with("(?P<") ? "(?:" : token;
    source += ')';
  }
  Pattern joined = Pattern::Joined(source);
  // A site may add more patterns than RE2 can compile as one.
  if (!joined.SyntaxError().empty()) return {Pattern(kMatchesNothing), patterns_};
  return {std::move(joined), std::move(left_out)};
}

}  // namespace inferdiag::core
