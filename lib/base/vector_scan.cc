#include "base/vector_scan.h"

#include <algorithm>
#include <bit>

namespace inferdiag::core {
namespace {

// Each pass is written once, in the compilers' vector types, and compiled for each width.
struct Narrow {
  using Bytes = uint8_t __attribute__((vector_size(16)));
  using Words = uint32_t __attribute__((vector_size(16)));
};
struct Wide {
  using Bytes = uint8_t __attribute__((vector_size(32)));
  using Words = uint32_t __attribute__((vector_size(32)));
};

template <typename Vectors>
[[gnu::always_inline]] inline void WriteFormWith(std::string_view text, char* form) {
  typename Vectors::Bytes bytes;
  for (size_t next = 0; next < text.size(); next += sizeof bytes) {
    const size_t at = std::min(next, text.size() - sizeof bytes);  // The last block overlaps the one before.
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    const typename Vectors::Bytes values = bytes - '0';
    bytes -= values & reinterpret_cast<typename Vectors::Bytes>(values <= 9);
    std::memcpy(form + at, &bytes, sizeof bytes);
  }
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

#ifdef __x86_64__
#define INFERDIAG_WIDE __attribute__((target("avx2")))
bool HasWide(Lanes lanes) { return lanes == Lanes::kWidest && __builtin_cpu_supports("avx2"); }
#else
#define INFERDIAG_WIDE
bool HasWide(Lanes /*lanes*/) { return false; }
#endif

INFERDIAG_WIDE void WriteFormWide(std::string_view text, char* form) { WriteFormWith<Wide>(text, form); }

INFERDIAG_WIDE void FindWindowsWide(std::string_view text, std::span<const uint32_t> filter, unsigned shift,
                                    std::vector<uint32_t>& offsets) {
  FindWindowsWith<Wide>(text, filter, shift, offsets);
}

}  // namespace

void WriteForm(std::string_view text, char* form, Lanes lanes) {
  if (text.size() >= sizeof(Wide::Bytes) && HasWide(lanes)) return WriteFormWide(text, form);
  if (text.size() >= sizeof(Narrow::Bytes)) return WriteFormWith<Narrow>(text, form);
  std::ranges::transform(text, form, [](char byte) { return byte >= '0' && byte <= '9' ? '0' : byte; });
}

void FindWindows(std::string_view text, std::span<const uint32_t> filter, unsigned shift,
                 std::vector<uint32_t>& offsets, Lanes lanes) {
  if (HasWide(lanes)) return FindWindowsWide(text, filter, shift, offsets);
  FindWindowsWith<Narrow>(text, filter, shift, offsets);
}

}  // namespace inferdiag::core
