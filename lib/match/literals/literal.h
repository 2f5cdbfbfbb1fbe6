#pragma once

#include <algorithm>
#include <string_view>

namespace inferdiag::core {

// A *literal* is a piece of text that a pattern requires. Its bytes stand for themselves, with three exceptions: a
// small letter also stands for the capital, kAnyDigit stands for \d, and kTextEdge stands for ^ or $. In comments,
// these two bytes are written as # and |.
inline constexpr char kAnyDigit = '\x02';
inline constexpr char kTextEdge = '\x03';

constexpr bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }

// A byte `text` of a FoldedText agrees with a byte of a literal if (text | CaseBit(literal)) == FoldDigit(literal).
constexpr char FoldDigit(char byte) { return IsDigit(byte) ? kAnyDigit : byte; }
constexpr char CaseBit(char byte) { return byte >= 'a' && byte <= 'z' ? 'a' - 'A' : 0; }

constexpr bool StartsWithLiteral(std::string_view folded, std::string_view literal) {
  if (folded.size() < literal.size()) return false;
  for (size_t at = 0; at < literal.size(); ++at) {
    if (folded[at] != literal[at] && (folded[at] | CaseBit(literal[at])) != FoldDigit(literal[at])) return false;
  }
  return true;
}

constexpr std::string_view FirstNumberIn(std::string_view literal) {
  const auto* const begin = std::find_if(literal.begin(), literal.end(), IsDigit);
  return {begin, std::find_if_not(begin, literal.end(), IsDigit)};
}

// A *clause* is a list of literals of which every match contains at least one. It is stored as a string in which each
// literal follows a byte that holds its size, and a zero byte follows the last literal.
//
// Takes the next literal off `clauses`. At the end of each clause, it gives an empty one.
constexpr std::string_view TakeLiteral(std::string_view& clauses) {
  const std::string_view literal(clauses.data() + 1, clauses.front());
  clauses.remove_prefix(literal.size() + 1);
  return literal;
}

}  // namespace inferdiag::core
