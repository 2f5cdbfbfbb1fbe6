#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/lower_form.h"
#include "base/pattern.h"

namespace inferdiag::core {

// Finds the patterns that have a literal in a text, ignoring ASCII case. Each literal is filed under its rarest window,
// so a search costs one table look-up a byte however many there are, and building costs next to nothing.
class LiteralGate {
 public:
  struct Occurrence {
    uint32_t key;  // The pattern's index.
    uint32_t begin;
    uint32_t end;
    bool exact;  // If not, the text has other digits there than the literal has.
  };

  // The patterns must outlive it.
  explicit LiteralGate(std::span<const Pattern> patterns);

  // All that any text of this one's form has, in order of key and then of place. Where a key has very many, one stands
  // for them all and covers the text.
  std::vector<Occurrence> In(std::string_view text, const LowerForm& form) const;

 private:
  struct Literal {
    uint32_t window_hash;
    uint32_t next;    // In its bucket; like the buckets, one more than an index.
    uint32_t ending;  // Its form's last window.
    uint16_t window_offset;
    bool has_digits;
    uint32_t size;
    uint32_t key;
    const char* text;
  };

  void Add(std::string_view literal, uint32_t key);

  unsigned filter_shift_;
  std::vector<uint32_t> filter_;
  std::vector<uint32_t> buckets_;  // One for each word of the filter.
  std::vector<Literal> literals_;
};

}  // namespace inferdiag::core
