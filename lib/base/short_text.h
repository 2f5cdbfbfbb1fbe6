#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/text.h"

namespace inferdiag::core {

// A copy of the first bytes of a text, held in place. It is for values that every line of a log overwrites, where a
// std::string would cost too much.
template <uint8_t kMostBytes>
class ShortText {
 public:
  ShortText& operator=(std::string_view text) {
    text = Head(text, kMostBytes);
    size_ = text.size();
    // GCC would turn memcpy, with a size that it knows to be small, into an instruction that is slow to start.
    if (!text.empty()) std::memmove(bytes_.data(), text.data(), text.size());
    return *this;
  }

  operator std::string_view() const { return {bytes_.data(), size_}; }  // NOLINT(google-explicit-constructor)
  std::string str() const { return {bytes_.data(), size_}; }
  bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }

 private:
  uint8_t size_ = 0;
  std::array<char, kMostBytes> bytes_{};
};

}  // namespace inferdiag::core
