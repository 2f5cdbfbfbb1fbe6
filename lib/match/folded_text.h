#pragma once

#include <absl/container/fixed_array.h>

#include <string_view>

#include "match/literal.h"

namespace inferdiag::core {

// A copy of a text in which literals can be looked for quickly. Each digit is kAnyDigit, so all that is found holds
// for any other digits too, and kTextEdge marks each end:
//
//   Rank 12 failed   ->   |Rank ## failed|
class FoldedText {
 public:
  explicit FoldedText(std::string_view original);

  std::string_view original() const { return original_; }
  // kPaddingBytes after its end may be read too.
  std::string_view text() const { return {bytes_.data(), size_}; }

  // A digit of the literal agrees with any digit here.
  bool Contains(std::string_view literal) const;
  // Whether the text contains a literal of each clause.
  bool Satisfies(std::string_view clauses) const { return Satisfies(clauses, false); }
  // Likewise, and the original text must also have each literal's number.
  bool SatisfiesWithNumbers(std::string_view clauses) const { return Satisfies(clauses, true); }

 private:
  bool Satisfies(std::string_view clauses, bool with_numbers) const;

  std::string_view original_;
  size_t size_;
  bool is_ascii_;
  absl::FixedArray<char, 1024> bytes_;
};

}  // namespace inferdiag::core
