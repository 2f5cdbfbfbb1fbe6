#pragma once

#include <algorithm>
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

  void Set(uint64_t hash, Value value) {
    if (2 * size_ >= mask_) Grow();
    Slot& slot = slots_[PlaceOf(hash)];
    if (slot.key == 0) ++size_;
    slot = {KeyOf(hash), std::move(value)};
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

  void Grow() {
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::max<size_t>(64, 2 * slots_.size())));
    mask_ = slots_.size() - 1;
    for (Slot& slot : old) {
      if (slot.key != 0) slots_[PlaceOf(slot.key)] = std::move(slot);
    }
  }

  std::vector<Slot> slots_;
  size_t mask_ = 0;
  size_t size_ = 0;
};

}  // namespace inferdiag::core
