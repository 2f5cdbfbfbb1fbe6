#include "match/simd.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/hash.h"
#include "base/text.h"

#ifdef __x86_64__
#include <immintrin.h>
#define INFERDIAG_WIDE __attribute__((target("avx2,bmi,popcnt"), flatten))
#else
#include <arm_neon.h>
#define INFERDIAG_WIDE
#endif

namespace inferdiag::core {
namespace {

// Each pass is written once, in the compilers' vector types, and compiled for each width. These have what those types
// lack: BitsOf() gives a bit for each lane that a comparison found true, and MultiplyHalves() each lane's two halves'
// product.
struct Narrow {
  using Bytes = uint8_t __attribute__((vector_size(16)));
  using Words = uint32_t __attribute__((vector_size(16)));
  using Longs = uint64_t __attribute__((vector_size(16)));
#ifdef __x86_64__
  static void MultiplyHalves(Longs& longs) {
    longs = reinterpret_cast<Longs>(
        _mm_mul_epu32(reinterpret_cast<__m128i>(longs), reinterpret_cast<__m128i>(longs >> 32U)));
  }
  static constexpr int kBitsPerLane = 1;
  static uint64_t BitsOf(const void* lanes) { return _mm_movemask_epi8(*static_cast<const __m128i*>(lanes)); }
#else
  static void MultiplyHalves(Longs& longs) { longs = vmull_u32(vmovn_u64(longs), vshrn_n_u64(longs, 32)); }
  static constexpr int kBitsPerLane = 4;
  static uint64_t BitsOf(const void* lanes) {
    const uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(vld1q_u8(static_cast<const uint8_t*>(lanes))), 4);
    return vget_lane_u64(vreinterpret_u64_u8(nibbles), 0) & 0x1111111111111111U;
  }
#endif
};

#ifdef __x86_64__
struct Wide {
  using Bytes = uint8_t __attribute__((vector_size(32)));
  using Words = uint32_t __attribute__((vector_size(32)));
  using Longs = uint64_t __attribute__((vector_size(32)));
  INFERDIAG_WIDE static void MultiplyHalves(Longs& longs) {
    longs = reinterpret_cast<Longs>(
        _mm256_mul_epu32(reinterpret_cast<__m256i>(longs), reinterpret_cast<__m256i>(longs >> 32U)));
  }
  static constexpr int kBitsPerLane = 1;
  INFERDIAG_WIDE static uint64_t BitsOf(const void* lanes) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_loadu_si256(static_cast<const __m256i*>(lanes))));
  }
};
bool HasWide(Lanes lanes) {
  return lanes == Lanes::kWidest && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}
#else
using Wide = Narrow;
bool HasWide(Lanes /*lanes*/) { return false; }
#endif

template <typename Vectors>
[[gnu::always_inline]] inline size_t FindBreaksWith(std::string_view text, uint16_t* offsets) {
  constexpr size_t kStride = 64 / Vectors::kBitsPerLane;
  typename Vectors::Bytes bytes;
  size_t count = 0;
  size_t at = 0;
  for (; at + kStride <= text.size(); at += kStride) {
    uint64_t lanes = 0;
    for (size_t part = 0; part < kStride; part += sizeof bytes) {
      std::memcpy(&bytes, text.data() + at + part, sizeof bytes);
      const auto breaks = (bytes == '\n') | (bytes == '\r');
      lanes |= Vectors::BitsOf(&breaks) << part * Vectors::kBitsPerLane;
    }
    // A few are written whether or not they are there, since no branch could foresee that.
    uint16_t* out = offsets + count;
    count += std::popcount(lanes);
    do {
      for (size_t spare = 0; spare < kSpareOffsets; ++spare, lanes &= lanes - 1) {
        *out++ = at + std::countr_zero(lanes | uint64_t{1} << 63U) / Vectors::kBitsPerLane;
      }
    } while (out < offsets + count);
  }
  for (; at < text.size(); ++at) {
    if (text[at] == '\n' || text[at] == '\r') offsets[count++] = at;
  }
  return count;
}

inline constexpr size_t kHashStride = 64;

// Like XXH3's loop: each word is keyed by its place, and its halves are multiplied.
template <typename Vectors>
[[gnu::always_inline]] inline uint64_t HashOfLongForm(std::string_view text, uint64_t seed) {
  using Longs = typename Vectors::Longs;
  constexpr size_t kLanes = sizeof(Longs) / sizeof(uint64_t);
  Longs steps;
  static constexpr std::array<uint64_t, 4> kSteps = {0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
                                                     0x85EBCA77C2B2AE63};
  std::memcpy(&steps, kSteps.data(), sizeof steps);
  Longs keys = steps ^ seed;
  Longs sums{};
  typename Vectors::Bytes bytes;
  const char* const last = text.data() + text.size() - kHashStride;
  for (const char* next = text.data();; next += kHashStride) {
    const char* const at = std::min(next, last);  // The last stride overlaps the one before.
    for (size_t part = 0; part < kHashStride; part += sizeof bytes) {
      std::memcpy(&bytes, at + part, sizeof bytes);
      bytes ^= '0';
      bytes = bytes > 9 ? bytes : 9;
      keys += steps;
      Longs keyed = reinterpret_cast<Longs>(bytes) ^ keys;
      sums += keyed;
      Vectors::MultiplyHalves(keyed);
      sums += keyed;
    }
    if (at == last) break;
  }
  uint64_t hash = text.size();
  for (size_t lane = 0; lane < kLanes; lane += 2) hash += hashing::Fold(sums[lane], sums[lane + 1]);
  return hash;
}

template <typename Vectors>
[[gnu::always_inline]] inline void HashFormsWith(std::span<const std::string_view> texts, uint64_t seed,
                                                 uint64_t* hashes) {
  const auto blur = [](hashing::Block block) { return (block ^ '0') > 9 ? block ^ '0' : 9; };
  for (const std::string_view text : texts) {
    *hashes++ = text.size() < kHashStride ? hashing::Of(text, seed, blur) : HashOfLongForm<Vectors>(text, seed);
  }
}

template <typename Vectors>
[[gnu::always_inline]] inline bool WriteLowerFormWith(std::string_view text, char* form) {
  using Bytes = typename Vectors::Bytes;
  Bytes bytes;
  Bytes all{};
  for (size_t next = 0; next < text.size(); next += sizeof bytes) {
    const size_t at = std::min(next, text.size() - sizeof bytes);  // The last block overlaps the one before.
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    const Bytes values = bytes - '0';
    bytes -= values & reinterpret_cast<Bytes>(values <= 9);
    bytes += reinterpret_cast<Bytes>(bytes - 'A' <= 'Z' - 'A') & ('a' - 'A');
    std::memcpy(form + at, &bytes, sizeof bytes);
    all |= bytes;
  }
  const auto wide = all > 0x7F;
  return Vectors::BitsOf(&wide) == 0;
}

// Three of the literal's bytes are compared at every place at once, and the rest only where those agree.
template <typename Vectors>
[[gnu::always_inline]] inline bool HoldsWith(std::string_view text, std::string_view literal) {
  using Bytes = typename Vectors::Bytes;
  static_assert(sizeof(Bytes) <= kOverreadBytes);
  const size_t last = literal.size() - 1;
  const size_t middle = last / 2;
  const auto wanted = [&](size_t offset) { return static_cast<uint8_t>(literal[offset]); };
  std::array<Bytes, 3> bytes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t at = 0; at + last < text.size(); at += sizeof(Bytes)) {
    std::memcpy(&bytes[0], text.data() + at, sizeof(Bytes));
    std::memcpy(&bytes[1], text.data() + at + middle, sizeof(Bytes));
    std::memcpy(&bytes[2], text.data() + at + last, sizeof(Bytes));
    const auto agree = (bytes[0] == wanted(0)) & (bytes[1] == wanted(middle)) & (bytes[2] == wanted(last));
    for (uint64_t lanes = Vectors::BitsOf(&agree); lanes != 0; lanes &= lanes - 1) {
      const size_t place = at + std::countr_zero(lanes) / Vectors::kBitsPerLane;
      if (place < text.size() && text.substr(place).starts_with(literal)) return true;
    }
  }
  return false;
}

template <typename Vectors>
[[gnu::always_inline]] inline void FindWindowsWith(std::string_view text, std::span<const uint32_t> filter,
                                                   unsigned shift_to_word, std::vector<uint32_t>& offsets) {
  using Words = typename Vectors::Words;
  static_assert(sizeof(Words) + kWindowBytes <= kOverreadBytes);
  for (size_t at = 0; at < text.size(); at += sizeof(Words)) {
    // A lane has the windows that begin at its four bytes, and gets a byte for each.
    Words found{};
    for (size_t phase = 0; phase < kHalfWindowBytes; ++phase) {
      Words words;
      Words bits;
      std::memcpy(&words, text.data() + at + phase, sizeof words);
      std::memcpy(&bits, text.data() + at + phase + kHalfWindowBytes, sizeof bits);
      words = words * kWindowMix >> shift_to_word;
      for (size_t lane = 0; lane < sizeof words / kHalfWindowBytes; ++lane) words[lane] = filter[words[lane]];
      found |= -(words >> (bits * kWindowMix >> kShiftToBit) & 1U) & 0xFFU << 8 * phase;
    }
    for (uint64_t lanes = Vectors::BitsOf(&found); lanes != 0; lanes &= lanes - 1) {
      const size_t place = at + std::countr_zero(lanes) / Vectors::kBitsPerLane;
      if (place < text.size()) offsets.push_back(place);
    }
  }
}

INFERDIAG_WIDE size_t FindBreaksWide(std::string_view text, uint16_t* offsets) {
  return FindBreaksWith<Wide>(text, offsets);
}

INFERDIAG_WIDE void HashFormsWide(std::span<const std::string_view> texts, uint64_t seed, uint64_t* hashes) {
  HashFormsWith<Wide>(texts, seed, hashes);
}

INFERDIAG_WIDE bool WriteLowerFormWide(std::string_view text, char* form) {
  return WriteLowerFormWith<Wide>(text, form);
}

INFERDIAG_WIDE bool HoldsWide(std::string_view text, std::string_view literal) {
  return HoldsWith<Wide>(text, literal);
}

INFERDIAG_WIDE void FindWindowsWide(std::string_view text, std::span<const uint32_t> filter, unsigned shift_to_word,
                                    std::vector<uint32_t>& offsets) {
  FindWindowsWith<Wide>(text, filter, shift_to_word, offsets);
}

}  // namespace

size_t FindBreaks(std::string_view text, uint16_t* offsets, Lanes lanes) {
  return HasWide(lanes) ? FindBreaksWide(text, offsets) : FindBreaksWith<Narrow>(text, offsets);
}

void HashForms(std::span<const std::string_view> texts, uint64_t seed, uint64_t* hashes, Lanes lanes) {
  return HasWide(lanes) ? HashFormsWide(texts, seed, hashes) : HashFormsWith<Narrow>(texts, seed, hashes);
}

Survey SurveyOf(std::string_view text) {
  Survey survey;
  Narrow::Bytes bytes;
  const auto add = [&](std::string_view part) {
    for (const char byte : part) {
      survey.has_odd_byte = survey.has_odd_byte || static_cast<int8_t>(byte) < ' ' || byte == '&';
      survey.continuations += IsUtf8Continuation(byte) ? 1 : 0;
    }
  };
  if (text.size() < sizeof bytes) add(text);
  for (size_t next = 0; next < text.size() && text.size() >= sizeof bytes; next += sizeof bytes) {
    std::memcpy(&bytes, text.data() + std::min(next, text.size() - sizeof bytes), sizeof bytes);
    const auto odd = (bytes - ' ' > 0x7F - ' ') | (bytes == '&');
    if (Narrow::BitsOf(&odd) != 0) add(text.substr(next, sizeof bytes));
  }
  return survey;
}

bool WriteLowerForm(std::string_view text, char* form, Lanes lanes) {
  if (text.size() >= sizeof(Wide::Bytes) && HasWide(lanes)) return WriteLowerFormWide(text, form);
  if (text.size() >= sizeof(Narrow::Bytes)) return WriteLowerFormWith<Narrow>(text, form);
  std::array<char, sizeof(Narrow::Bytes)> block{};
  std::ranges::copy(text, block.begin());
  const bool is_ascii = WriteLowerFormWith<Narrow>({block.data(), block.size()}, block.data());
  std::copy_n(block.begin(), text.size(), form);
  return is_ascii;
}

bool Holds(std::string_view text, std::string_view literal, Lanes lanes) {
  return HasWide(lanes) ? HoldsWide(text, literal) : HoldsWith<Narrow>(text, literal);
}

void FindWindows(std::string_view text, std::span<const uint32_t> filter, unsigned shift_to_word,
                 std::vector<uint32_t>& offsets, Lanes lanes) {
  if (HasWide(lanes)) return FindWindowsWide(text, filter, shift_to_word, offsets);
  FindWindowsWith<Narrow>(text, filter, shift_to_word, offsets);
}

}  // namespace inferdiag::core
