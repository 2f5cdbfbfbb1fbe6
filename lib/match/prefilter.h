#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "match/lower_form.h"
#include "match/pattern.h"

namespace inferdiag::core {

// Finds the patterns that have a literal in a text, ignoring ASCII case. Each literal is filed under one of its
// windows, so a search costs one table look-up a byte however many there are, and building costs next to nothing.
class Prefilter {
 public:
  struct Occurrence {
    uint32_t key;  // The pattern's index.
    uint32_t begin;
    uint32_t end;
    bool exact;  // If not, the text has other digits there than the literal has.
  };

  // The patterns must outlive it.
  explicit Prefilter(std::span<const Pattern> patterns);

  // All that the text has, and at least one for each key that any text of its form has, in order of key and then of
  // place. Where a key has very many, one stands for them all and covers the text.
  std::vector<Occurrence> In(std::string_view text, const LowerForm& form) const;

 private:
  struct Literal {
    uint32_t window_hash;  // Of half a window, if it is shorter than a whole one.
    uint32_t next;         // In its bucket; like the buckets, one more than an index.
    uint32_t window_offset;
    uint32_t size;
    uint32_t key;
    uint32_t first_digit;
    const char* text;

    bool HasDigits() const { return first_digit < size; }
  };

  static constexpr uint32_t kAnySecondHalf = UINT32_MAX;

  void Add(std::string_view literal, uint32_t key);

  unsigned shift_;  // From a hash to an index of these two.
  std::vector<uint32_t> filter_;
  std::vector<uint32_t> buckets_;
  std::vector<Literal> literals_;
};

}  // namespace inferdiag::core
