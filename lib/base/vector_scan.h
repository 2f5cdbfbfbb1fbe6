#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

// The passes over whole lines. They use AVX2 where the processor has it, and otherwise SSE2 or NEON.
namespace inferdiag::core {

enum class Lanes { kBaseline, kWidest };
enum class Case { kKept, kLower };

// Writes the text's form to `form`: the text with 0 for each digit.
void WriteForm(std::string_view text, char* form, Case letters, Lanes lanes = Lanes::kWidest);

// Whether the literal, which is not empty, is in the text. It reads this far past the text's end.
inline constexpr size_t kOverreadBytes = 32;
bool Holds(std::string_view text, std::string_view literal, Lanes lanes = Lanes::kWidest);

// A window is four bytes of text, with bit 5 of each set. That folds case, and confuses some punctuation.
inline constexpr size_t kWindowBytes = 4;
inline constexpr uint32_t kWindowFold = 0x20202020U;
inline constexpr uint32_t kWindowMix = 0x9E3779B1U;

inline uint32_t HashOfWindow(const char* bytes) {
  uint32_t window = 0;
  std::memcpy(&window, bytes, kWindowBytes);
  return (window | kWindowFold) * kWindowMix;
}

// Appends, in no particular order, the offset of each window whose hash, shifted right, is a bit set in `filter`.
void FindWindows(std::string_view text, std::span<const uint32_t> filter, unsigned shift,
                 std::vector<uint32_t>& offsets, Lanes lanes = Lanes::kWidest);

}  // namespace inferdiag::core
