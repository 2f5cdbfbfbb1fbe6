#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What can be told of a pattern from its source. The "form" of a text is the text with 0 for each digit.
namespace inferdiag::core {

// In a *clause*, each literal follows a byte that is its size, and this follows the last.
inline constexpr char kClauseEnd = '\0';

// Takes the next literal off a clause. It is empty at the end, which is taken off too.
constexpr std::string_view TakeLiteral(std::string_view& clause) {
  const std::string_view literal(clause.data() + 1, clause.front());
  clause.remove_prefix(literal.size() + 1);
  return literal;
}

// The pattern with `digit` for each digit that it asks for. With \d, that matches wherever the pattern matches any text
// of the same form, and as far.
std::string WithAnyDigits(std::string_view source, std::string_view digit = R"(\d)");

// The pattern with its named groups made plain ones.
std::string WithoutNames(std::string_view source);

// A clause of the forms, in lower case, of the literals in which it tells one digit from another. Empty if there are
// none, and so texts of one form match alike.
std::string DigitContextsOf(std::string_view source);

// If it is nothing but phrases to choose from, a clause of them as they are written; else empty.
std::string PhrasesOf(std::string_view source);

// How many runs of spaces a match can touch at most. Nothing if there is no small bound.
std::optional<uint8_t> MostGapsOf(std::string_view source);

// The rest is slow, so for the built-in patterns it is done at build time.

inline constexpr size_t kShortestLiteral = 4;
inline constexpr char kLiteralEnd = '\x1F';

// Literals of which every match contains one, in lower case and as long as can be had, each followed by kLiteralEnd.
// Empty if there are no such literals.
std::string RequiredLiterals(std::string_view source);

// Clauses. Each has literals like those, but shorter ones too, of which the form of every
// match contains one. Those that are quickest to rule out come first.
std::string NeedsOf(std::string_view source);

}  // namespace inferdiag::core
