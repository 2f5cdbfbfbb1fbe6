#pragma once

#include <absl/container/inlined_vector.h>

#include <string_view>
#include <utility>
#include <vector>

#include "match/pattern_set.h"

namespace inferdiag::core {

// What is known about a message, and about every other that differs from it only in its digits. Each function takes
// the text of one of those messages.
class ParsedMessage {
 public:
  ParsedMessage(const PatternSet& patterns, std::string_view message) : searched_(patterns.Search(message)) {}

  PatternMatches MatchesIn(std::string_view message, const PatternSet& patterns) {
    return patterns.Complete(searched_, message);
  }

  // `pattern.Find(message)`, for a pattern that matches. RE2 is slow to find groups, so their places are kept.
  Match Find(const Pattern& pattern, std::string_view message);

  // A hash of how the message begins, with its digits left out.
  uint64_t HashOfWording(std::string_view message);

 private:
  struct Found {
    const Pattern* pattern;
    size_t begin;
    size_t end;
    absl::InlinedVector<std::pair<std::string_view, Span>, 2> groups;
  };

  PatternSet::CachedSearch searched_;
  std::vector<Found> found_;
  uint64_t wording_ = 0;  // Zero until it is first needed.
};

}  // namespace inferdiag::core
