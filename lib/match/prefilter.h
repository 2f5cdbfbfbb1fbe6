#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>
#include <vector>

#include "match/folded_text.h"
#include "match/pattern.h"

namespace inferdiag::core {

// A pattern that may match a text, because a literal of its key is in the text.
struct PatternCandidate {
  uint32_t pattern = 0;  // An index.
  // The literal and its offset in the FoldedText, if the literal asks for particular digits. Otherwise empty.
  uint32_t offset = 0;
  std::string_view literal;

  // The FoldedText had 0 for each digit. This checks the real digits.
  bool DigitsAgreeWith(std::string_view original) const;
};

// Finds the key literals of thousands of patterns in one pass over a text.
//
// Each literal is filed under a hash of eight of its bytes, its *window*. The pass hashes the eight bytes at each
// offset of the text and tests one bit in a table. Only where that bit is set are literals compared. So the cost of a
// search hardly grows with the number of patterns. A literal of under eight bytes is filed under four of them.
class Prefilter {
 public:
  struct Result {
    absl::InlinedVector<PatternCandidate, 32> candidates;  // A pattern may occur several times.
    // If so, these are the candidates of every text that differs only in its digits. A text with very many numbers
    // would have too many, so it gets only its own.
    bool for_any_digits = true;
  };

  // The patterns must outlive the prefilter. Those that have no key are never found.
  explicit Prefilter(std::span<const Pattern> patterns);

  Result Search(std::string_view text, const FoldedText& folded) const;

 private:
  struct Literal {
    const char* text;
    uint32_t window_hash;
    uint32_t next;  // In the same bucket. Like a bucket's value, it is an index plus one, or zero for none.
    uint32_t pattern;
    uint8_t size;
    uint8_t window_offset;
    bool has_exact_digit;
  };

  void Add(std::string_view literal, uint32_t pattern);

  size_t pattern_count_;
  unsigned shift_;  // Turns a hash into an index of `bits_` or `buckets_`.
  std::vector<uint32_t> bits_;
  std::vector<uint32_t> buckets_;
  std::vector<Literal> literals_;
};

}  // namespace inferdiag::core
