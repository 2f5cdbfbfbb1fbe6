#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string_view>
#include <utility>

#include "base/hash.h"
#include "match/simd.h"

namespace inferdiag::core {

enum class Digits { kAny, kExact };

// Values that were worked out from texts. They stay at their addresses until Clear().
//
// The table keeps only each text's hash and size, so two texts that agree in both would be taken for each other. With
// 64 bits that is too rare to matter, and since the sizes agree, no cached offset could point outside the text. The
// hash's seed is an address, which differs between processes, so nobody can prepare texts that collide.
template <typename Value>
class CacheTable {
 public:
  // The value for `text`, from `make()` if there is none yet. Texts with different `variants` share no value.
  template <typename Make>
  Value& Get(std::string_view text, Digits digits, uint64_t variant, const Make& make) {
    const uint64_t seed = (reinterpret_cast<uintptr_t>(this) + variant) * kHashSeed;
    const uint64_t hash = digits == Digits::kAny ? HashIgnoringDigits(text, seed) : StableHash(text, ~seed);
    Value*& value = by_key_[{hash, text.size()}];
    if (value == nullptr) value = &values_.emplace_back(make());
    return *value;
  }

  size_t size() const { return values_.size(); }

  void Clear() {
    by_key_.clear();
    by_key_.reserve(values_.size());
    values_.clear();
  }

 private:
  absl::flat_hash_map<std::pair<uint64_t, size_t>, Value*, KeyIsHash> by_key_;
  std::deque<Value> values_;
};

}  // namespace inferdiag::core
