#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "base/lazy.h"
#include "match/folded_text.h"
#include "match/pattern.h"

namespace inferdiag::core {

// Patterns that are tried in order at the start of a text, such as the prefixes of log lines. Threads may share a list.
//
// A short log is matched pattern by pattern, which compiles only those whose literals it has. For a long log the
// patterns are joined into one, "(?:a)|(?:b)|...", which is faster for each text but takes milliseconds to prepare.
class PatternList {
 public:
  explicit PatternList(std::vector<Pattern> patterns) : patterns_(std::move(patterns)) {}

  // The length that the first matching pattern matches. Nothing if no pattern matches.
  std::optional<size_t> LengthAtStartOf(std::string_view text, const FoldedText& folded) const;
  // False only if no pattern matches. It uses only the joined pattern, so it is true until they are joined.
  bool MayMatchStartOf(std::string_view text) const;

 private:
  struct Joined {
    Pattern pattern;
    std::vector<Pattern> left_out;
  };

  const Joined* JoinedIfWorthIt() const;
  Joined Join() const;

  std::vector<Pattern> patterns_;
  mutable std::atomic<int> texts_seen_ = 0;
  Once<Joined> joined_;
};

// False if the text lacks the pattern's required literals.
inline bool MayOccurIn(const FoldedText& text, const Pattern& pattern) {
  const Pattern::Literals& literals = pattern.literals();
  return literals.MayBeginAs(text.original()) && text.Satisfies(literals.clauses) && text.Satisfies(literals.key);
}

}  // namespace inferdiag::core
