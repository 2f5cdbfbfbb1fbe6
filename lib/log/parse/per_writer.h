#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "base/limits.h"
#include "log/parse/writer.h"

namespace inferdiag::core {

// Remembers something for each of the writers that spoke lately.
template <typename Value>
class PerWriter {
 public:
  // `make()` gives the value for a writer that is new, or has been forgotten.
  template <typename Make>
  [[gnu::always_inline]] Value& For(const Writer& writer, const Make& make) {
    const size_t place = writer.number % kPlaces;
    if (place >= slots_.size() || slots_[place].number != writer.number) [[unlikely]] {
      Fill(place, {writer.number, make()});
    }
    return slots_[place].value;
  }

 private:
  static constexpr size_t kPlaces = 2 * limits::kProcesses;

  struct Slot {
    uint64_t number = UINT64_MAX;
    Value value{};
  };

  [[gnu::noinline]] void Fill(size_t place, const Slot& slot) {
    if (place >= slots_.size()) slots_.resize(std::bit_ceil(place + 1));
    slots_[place] = slot;
  }

  std::vector<Slot> slots_;
};

}  // namespace inferdiag::core
