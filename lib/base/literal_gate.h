#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/pattern.h"

namespace inferdiag::core {

// Finds the patterns that have a literal in a text, ignoring ASCII case. Each literal is filed under its rarest window,
// so a search costs one table look-up a byte however many there are, and building costs next to nothing.
class LiteralGate {
 public:
  struct Occurrence {
    uint32_t key;  // The pattern's index.
    uint32_t offset;
    std::string_view numbered;  // The literal, if it has digits: a text of the same form may have others.

    bool IsIn(std::string_view text) const {
      for (size_t at = 0; at < numbered.size(); ++at) {
        if (numbered[at] != text[offset + at] && numbered[at] >= '0' && numbered[at] <= '9') return false;
      }
      return true;
    }
  };

  // The patterns must outlive it.
  explicit LiteralGate(std::span<const Pattern> patterns);

  // All that any text of this one's form may have, in order of key. Of a key that every such text has there is only
  // one.
  std::vector<Occurrence> In(std::string_view text) const;

 private:
  struct Literal {
    const char* text;
    uint32_t size;
    uint16_t window_offset;
    bool numbered;
    uint32_t window_hash;
    uint32_t key;
    uint32_t next;  // In its bucket; like the buckets, one more than an index.
  };

  void Add(std::string_view literal, uint32_t key);

  unsigned filter_shift_;
  std::vector<uint32_t> filter_;
  std::vector<uint32_t> buckets_;  // One for each word of the filter.
  std::vector<Literal> literals_;
};

}  // namespace inferdiag::core
