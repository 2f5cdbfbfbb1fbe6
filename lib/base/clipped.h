#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/text.h"

namespace inferdiag::core {

// The head of a text, held in place, for what is copied from every line.
template <uint8_t kMostBytes>
class Clipped {
 public:
  Clipped& operator=(std::string_view text) {
    text = Head(text, kMostBytes);
    size_ = text.size();
    // GCC would compile memcpy, with a size that it knows to be small, to a string instruction that is slow to start.
    if (!text.empty()) std::memmove(bytes_.data(), text.data(), text.size());
    return *this;
  }

  operator std::string_view() const { return {bytes_.data(), size_}; }  // NOLINT(google-explicit-constructor)
  std::string str() const { return {bytes_.data(), size_}; }
  bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }

 private:
  std::array<char, kMostBytes> bytes_{};
  uint8_t size_ = 0;
};

}  // namespace inferdiag::core
