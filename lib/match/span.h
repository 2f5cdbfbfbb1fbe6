#pragma once

#include <cstdint>
#include <string_view>

namespace inferdiag::core {

// A part of a text, given by offsets, so that it also fits any other text that differs only in its digits.
struct Span {
  uint32_t begin = 0;
  uint32_t size = 0;

  static Span Of(std::string_view part, std::string_view text) {
    if (part.empty()) return {};
    return {static_cast<uint32_t>(part.data() - text.data()), static_cast<uint32_t>(part.size())};
  }

  std::string_view In(std::string_view text) const { return {text.data() + begin, size}; }
};

}  // namespace inferdiag::core
