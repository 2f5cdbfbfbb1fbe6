#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace inferdiag::core {

// Values by keys that are themselves good hashes, for what is looked up on every line. Abseil's tables are as fast, but
// are left corrupt by an allocation that fails.
template <typename Value>
class HashTable {
 public:
  // Null if there is none.
  const Value* Find(uint64_t hash) const {
    if (size_ == 0) return nullptr;
    const Slot& slot = slots_[PlaceOf(hash)];
    return slot.key == 0 ? nullptr : &slot.value;
  }

  void Prefetch(uint64_t hash) const { __builtin_prefetch(slots_.data() + (hash & mask_)); }

  void Set(uint64_t hash, Value value) {
    if (2 * size_ >= mask_) Reserve(size_ + 1);
    Slot& slot = slots_[PlaceOf(hash)];
    if (slot.key == 0) ++size_;
    slot = {KeyOf(hash), std::move(value)};
  }

  void Reserve(size_t count) {
    const size_t slots = std::bit_ceil(std::max<size_t>(64, 2 * count + 2));
    if (slots <= slots_.size()) return;
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots));
    mask_ = slots - 1;
    for (Slot& slot : old) {
      if (slot.key != 0) slots_[PlaceOf(slot.key)] = std::move(slot);
    }
  }

  size_t size() const { return size_; }

 private:
  struct Slot {
    uint64_t key = 0;  // Zero while it is free.
    Value value{};
  };

  static uint64_t KeyOf(uint64_t hash) { return hash | uint64_t{1} << 63U; }

  size_t PlaceOf(uint64_t hash) const {
    size_t place = hash & mask_;
    while (slots_[place].key != KeyOf(hash) && slots_[place].key != 0) place = (place + 1) & mask_;
    return place;
  }

  std::vector<Slot> slots_;
  size_t mask_ = 0;
  size_t size_ = 0;
};

}  // namespace inferdiag::core
