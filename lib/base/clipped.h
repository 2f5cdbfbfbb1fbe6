#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/text.h"

namespace inferdiag::core {

// The head of a text, held in place. What every line overwrites can be borrowed instead, and is then copied once for
// each chunk. A copy never borrows.
template <uint8_t kMostBytes>
class Clipped {
 public:
  // Unlike a default one, this is never made to zero the bytes.
  Clipped() noexcept {}  // NOLINT(modernize-use-equals-default)
  Clipped(const Clipped& other) noexcept { *this = other; }
  Clipped& operator=(const Clipped& other) noexcept {
    if (other.empty()) {
      clear();
    } else if (this != &other) {
      *this = std::string_view(other);
    }
    return *this;
  }
  [[gnu::noinline]] Clipped& operator=(std::string_view text) {
    text = Head(text, kMostBytes);
    borrowed_ = nullptr;
    size_ = text.size();
    // GCC would compile memcpy, with a size that it knows to be small, to a string instruction that is slow to start.
    if (!text.empty()) std::memmove(bytes_.data(), text.data(), text.size());
    return *this;
  }

  // If the text `lasts` until Keep() is called, it is not copied before then.
  [[gnu::always_inline]] void Borrow(std::string_view text, bool lasts) {
    if (lasts) [[likely]] {
      borrowed_ = text.data();
      size_ = text.size();
    } else {
      *this = text;
    }
  }
  // Borrows what `other` has borrowed, and copies what it holds.
  [[gnu::always_inline]] void Borrow(const Clipped& other) {
    if (other.borrowed_ == nullptr && !other.empty()) [[unlikely]] {
      *this = other;
    } else {
      borrowed_ = other.borrowed_;
      size_ = other.size_;
    }
  }
  void Keep() {
    if (borrowed_ != nullptr) *this = Whole();
  }

  operator std::string_view() const { return Head(Whole(), kMostBytes); }  // NOLINT(google-explicit-constructor)
  std::string str() const { return std::string(std::string_view(*this)); }
  bool empty() const { return size_ == 0; }
  void clear() { Borrow({}, true); }

 private:
  std::string_view Whole() const { return {borrowed_ != nullptr ? borrowed_ : bytes_.data(), size_}; }

  const char* borrowed_ = nullptr;
  size_t size_ = 0;
  std::array<char, kMostBytes> bytes_;
};

}  // namespace inferdiag::core
