#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What can be told of a pattern from its source. The "form" of a text is the text with 0 for each digit.
namespace inferdiag::core {

struct FormPattern {
  std::string source;  // Matches the form of every text that the pattern matches, and all of the match.
  bool blind = true;   // The pattern itself takes one digit as any other, so texts of one form match alike.
};

FormPattern FormPatternOf(std::string_view source);

// How many runs of spaces a match can touch at most. Nothing if there is no small bound.
std::optional<size_t> MostGapsOf(std::string_view source);

// The rest is slow, so for the built-in patterns it is done at build time.

inline constexpr size_t kShortestLiteral = 4;
inline constexpr char kLiteralEnd = '\x1F';
inline constexpr char kClauseEnd = '\x1E';

// Literals of which every match contains one, in lower case and as long as can be had, each followed by kLiteralEnd.
// Empty if there are no such literals.
std::string RequiredLiterals(std::string_view source);

// Clauses, each followed by kClauseEnd. Each has literals like those, but shorter ones too, of which the form of every
// match contains one.
std::string NeedsOf(std::string_view source);

}  // namespace inferdiag::core
