#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/lazy.h"
#include "match/pattern.h"

namespace inferdiag::core {

// Patterns that are tried in order at the start of a text. Most can be tried all at once. Threads may share a list.
class PatternList {
 public:
  // What trying those at once showed.
  struct Glance {
    enum class Kind { kNotTaken, kNoMatch, kMatch };

    Kind kind = Kind::kNotTaken;
    size_t length = 0;  // Of the first that matches.
  };

  explicit PatternList(std::vector<Pattern> patterns);

  Glance GlanceAt(std::string_view text) const;

  // Both are indices, in ascending order. A glance says nothing of those apart.
  std::span<const size_t> all() const { return all_; }
  std::span<const size_t> apart() const { return parts().apart; }

 private:
  struct Parts {
    Pattern together;
    std::vector<size_t> apart;
  };

  const Parts& parts() const;

  std::vector<Pattern> patterns_;
  std::vector<size_t> all_;
  mutable std::atomic<int> texts_ = 0;
  Once<Parts> parts_;
};

}  // namespace inferdiag::core
