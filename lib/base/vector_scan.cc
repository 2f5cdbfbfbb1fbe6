#include "base/vector_scan.h"

#include <algorithm>
#include <array>
#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#define INFERDIAG_WIDE __attribute__((target("avx2"), flatten))
#else
#include <arm_neon.h>
#define INFERDIAG_WIDE
#endif

namespace inferdiag::core {
namespace {

// Each pass is written once, in the compilers' vector types, and compiled for each width. BitsOf() gives a bit for each
// lane that a comparison found true, which those types cannot.
struct Narrow {
  using Bytes = uint8_t __attribute__((vector_size(16)));
  using Words = uint32_t __attribute__((vector_size(16)));
#ifdef __x86_64__
  static constexpr int kBitsPerLane = 1;
  static uint64_t BitsOf(const void* lanes) { return _mm_movemask_epi8(*static_cast<const __m128i*>(lanes)); }
#else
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
  static constexpr int kBitsPerLane = 1;
  INFERDIAG_WIDE static uint64_t BitsOf(const void* lanes) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_loadu_si256(static_cast<const __m256i*>(lanes))));
  }
};
bool HasWide(Lanes lanes) { return lanes == Lanes::kWidest && __builtin_cpu_supports("avx2"); }
#else
using Wide = Narrow;
bool HasWide(Lanes /*lanes*/) { return false; }
#endif

template <typename Vectors>
[[gnu::always_inline]] inline void WriteFormWith(std::string_view text, char* form, uint8_t lowering) {
  using Bytes = typename Vectors::Bytes;
  Bytes bytes;
  for (size_t next = 0; next < text.size(); next += sizeof bytes) {
    const size_t at = std::min(next, text.size() - sizeof bytes);  // The last block overlaps the one before.
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    const Bytes values = bytes - '0';
    bytes -= values & reinterpret_cast<Bytes>(values <= 9);
    bytes += reinterpret_cast<Bytes>(bytes - 'A' <= 'Z' - 'A') & lowering;
    std::memcpy(form + at, &bytes, sizeof bytes);
  }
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

inline uint32_t BitOf(std::span<const uint32_t> filter, uint32_t slot) {
  return (filter[slot / 32] >> (slot % 32)) & 1U;
}

template <typename Vectors>
[[gnu::always_inline]] inline void FindWindowsWith(std::string_view text, std::span<const uint32_t> filter,
                                                   unsigned shift, std::vector<uint32_t>& offsets) {
  typename Vectors::Words slots;
  size_t at = 0;
  for (; at + sizeof slots + kWindowBytes <= text.size(); at += sizeof slots) {
    uint32_t found = 0;
    for (size_t phase = 0; phase < kWindowBytes; ++phase) {
      std::memcpy(&slots, text.data() + at + phase, sizeof slots);
      slots = ((slots | kWindowFold) * kWindowMix) >> shift;
      for (size_t lane = 0; lane < sizeof slots / kWindowBytes; ++lane) {
        found |= BitOf(filter, slots[lane]) << (lane * kWindowBytes + phase);
      }
    }
    for (; found != 0; found &= found - 1) offsets.push_back(at + std::countr_zero(found));
  }
  for (; at + kWindowBytes <= text.size(); ++at) {
    if (BitOf(filter, HashOfWindow(text.data() + at) >> shift) != 0) offsets.push_back(at);
  }
}

INFERDIAG_WIDE void WriteFormWide(std::string_view text, char* form, uint8_t lowering) {
  WriteFormWith<Wide>(text, form, lowering);
}

INFERDIAG_WIDE bool HoldsWide(std::string_view text, std::string_view literal) {
  return HoldsWith<Wide>(text, literal);
}

INFERDIAG_WIDE void FindWindowsWide(std::string_view text, std::span<const uint32_t> filter, unsigned shift,
                                    std::vector<uint32_t>& offsets) {
  FindWindowsWith<Wide>(text, filter, shift, offsets);
}

}  // namespace

void WriteForm(std::string_view text, char* form, Case letters, Lanes lanes) {
  const uint8_t lowering = letters == Case::kLower ? 'a' - 'A' : 0;
  if (text.size() >= sizeof(Wide::Bytes) && HasWide(lanes)) return WriteFormWide(text, form, lowering);
  if (text.size() >= sizeof(Narrow::Bytes)) return WriteFormWith<Narrow>(text, form, lowering);
  std::array<char, sizeof(Narrow::Bytes)> block{};
  std::ranges::copy(text, block.begin());
  WriteFormWith<Narrow>({block.data(), block.size()}, block.data(), lowering);
  std::copy_n(block.begin(), text.size(), form);
}

bool Holds(std::string_view text, std::string_view literal, Lanes lanes) {
  return HasWide(lanes) ? HoldsWide(text, literal) : HoldsWith<Narrow>(text, literal);
}

void FindWindows(std::string_view text, std::span<const uint32_t> filter, unsigned shift,
                 std::vector<uint32_t>& offsets, Lanes lanes) {
  if (HasWide(lanes)) return FindWindowsWide(text, filter, shift, offsets);
  FindWindowsWith<Narrow>(text, filter, shift, offsets);
}

}  // namespace inferdiag::core
