#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/lazy.h"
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

    bool IsIn(std::string_view text) const;
  };

  // The patterns must outlive it.
  explicit LiteralGate(std::span<const Pattern> patterns);

  // All that any text of this form may have, in order of key. Of a key that every such text has there is only one.
  std::vector<Occurrence> In(std::string_view form) const;

 private:
  struct Literal {
    const char* text;
    uint32_t size;
    uint32_t window_offset;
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

// Patterns, each with a value, of which only those whose literal is in a text are run on it.
template <typename Value>
class PatternIndex {
 public:
  void Add(const Pattern& pattern, Value value) {
    patterns_.push_back(pattern);
    values_.push_back(std::move(value));
  }

  // Calls `take(value, pattern)` for each pattern that may match, in the order of adding.
  template <typename Take>
  void ForEachCandidate(std::string_view text, Take take) const {
    uint32_t last = UINT32_MAX;
    for (const auto& found : gate_.Get([this] { return LiteralGate(patterns_); }).In(FormOf(text))) {
      if (found.key != last && found.IsIn(text)) take(values_[last = found.key], patterns_[found.key]);
    }
  }

 private:
  std::vector<Pattern> patterns_;
  std::vector<Value> values_;
  Once<LiteralGate> gate_;
};

}  // namespace inferdiag::core
