#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

// The passes over whole lines. They use AVX2 where the processor has it, and otherwise SSE2 or NEON.
namespace inferdiag::core {

enum class Lanes { kBaseline, kWidest };

// Writes the offset of each line feed and carriage return, and returns how many there are. It may write kSpareOffsets
// more.
inline constexpr size_t kSpareOffsets = 2;
size_t FindBreaks(std::string_view text, uint16_t* offsets, Lanes lanes = Lanes::kWidest);

// A hash is the same, within a process, for all texts that differ only in their digits.
void HashForms(std::span<const std::string_view> texts, uint64_t seed, uint64_t* hashes, Lanes lanes = Lanes::kWidest);
inline uint64_t HashOfForm(std::string_view text, uint64_t seed, Lanes lanes = Lanes::kWidest) {
  uint64_t hash = 0;
  HashForms({&text, 1}, seed, &hash, lanes);
  return hash;
}

struct Survey {
  bool has_odd_byte = false;   // A control character, an ampersand, or one outside ASCII.
  uint32_t continuations = 0;  // Of UTF-8's characters.
};
Survey SurveyOf(std::string_view text);

// Writes the text's form in lower case: the text with 0 for each digit. Says whether it is all ASCII.
bool WriteLowerForm(std::string_view text, char* form, Lanes lanes = Lanes::kWidest);

// The passes below read this far past the text's end.
inline constexpr size_t kOverreadBytes = 64;

// Whether the literal, which is not empty, is in the text.
bool Holds(std::string_view text, std::string_view literal, Lanes lanes = Lanes::kWidest);

// A filter has a bit for each window of text. The window's first half picks a word, and its second half the bit.
inline constexpr size_t kHalfWindowBytes = 4;
inline constexpr size_t kWindowBytes = 2 * kHalfWindowBytes;
inline constexpr uint32_t kWindowMix = 0x9E3779B1U;
inline constexpr unsigned kShiftToBit = 27;

inline uint32_t HashOfHalfWindow(const char* bytes) {
  uint32_t half = 0;
  std::memcpy(&half, bytes, kHalfWindowBytes);
  return half * kWindowMix;
}

// Appends, in order, the offset of each window that the filter has. A hash shifted by `shift_to_word` is a word's
// index.
void FindWindows(std::string_view text, std::span<const uint32_t> filter, unsigned shift_to_word,
                 std::vector<uint32_t>& offsets, Lanes lanes = Lanes::kWidest);

}  // namespace inferdiag::core
