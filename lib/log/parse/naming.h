#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "base/hash.h"
#include "log/parse/peeling.h"

namespace inferdiag::core {

// Where the lines of one form name their writer. Only the names' digits differ between them, and mostly lie in two
// words of memory.
class Naming {
 public:
  struct Step {
    const Peeling* peeling;
    uint32_t begin;
  };

  // For each prefix with names, in order. It was peeled off `text`, which lies within `line`.
  void Add(const Peeling& peeling, std::string_view text, std::string_view line);

  // The same for lines with the same names; zero if that takes more to tell.
  uint64_t KeyIn(std::string_view line) const {
    if (key_ == 0 || line.size() < sizeof(uint64_t)) return 0;
    const auto digits = [&](size_t word) {
      return hashing::Load<uint64_t>(line.data() + offsets_[word]) & masks_[word];
    };
    return hashing::Fold(digits(0) ^ key_, digits(1) + key_ * kHashSeed);
  }
  const auto& steps() const { return steps_; }

 private:
  bool AddDigit(size_t offset, size_t line_size);

  uint64_t key_ = kHashSeed;
  std::array<uint64_t, 2> masks_{};
  std::array<uint32_t, 2> offsets_{};
  absl::InlinedVector<Step, 1> steps_;
};

}  // namespace inferdiag::core
