#include "match/prefilter.h"

#include <algorithm>
#include <array>
#include <bit>

#include "match/required_literals.h"
#include "match/simd.h"

namespace inferdiag::core {
namespace {

static_assert(kShortestKeyLiteral >= kHalfWindowBytes);

uint32_t HashOfWindow(const char* bytes) {
  return (std::rotl(HashOfHalfWindow(bytes), 15) ^ HashOfHalfWindow(bytes + kHalfWindowBytes)) * kWindowMix;
}

}  // namespace

Prefilter::Prefilter(std::span<const Pattern> patterns) {
  // A pattern has one or two literals, and the table has about two words for each.
  const size_t words = std::bit_ceil(2 * patterns.size() + 64);
  shift_ = 32 - std::countr_zero(words);
  bits_.resize(words);
  buckets_.resize(words);
  literals_.reserve(2 * patterns.size());
  for (uint32_t index = 0; index < patterns.size(); ++index) {
    for (std::string_view key = patterns[index].literals().key; key.size() > 1;) Add(TakeLiteral(key), index);
  }
}

void Prefilter::Add(std::string_view literal, uint32_t pattern) {
  const bool is_short = literal.size() < kWindowBytes;
  std::array<char, kWindowBytes> window{};
  std::transform(literal.end() - (is_short ? kHalfWindowBytes : kWindowBytes), literal.end(), window.begin(),
                 FoldDigit);

  const uint32_t first_half = HashOfHalfWindow(window.data());
  bits_[first_half >> shift_] |= is_short ? BitsOf(first_half, kShiftsToBitsOfShort)
                                          : BitsOf(HashOfHalfWindow(&window[kHalfWindowBytes]), kShiftsToBits);
  const uint32_t hash = is_short ? first_half : HashOfWindow(window.data());
  uint32_t& bucket = buckets_[hash >> shift_];
  literals_.push_back({literal.data(), static_cast<uint32_t>(literal.size()), pattern, hash, bucket});
  bucket = literals_.size();
}

void Prefilter::Search(const FoldedText& text, PatternCandidates& candidates) const {
  const std::string_view bytes = text.text();
  absl::FixedArray<uint64_t, 128> found(literals_.size() / 64 + 1, 0);  // A bit for each literal.

  const auto search_bucket = [&](uint32_t hash, size_t window_end) {
    for (uint32_t link = buckets_[hash >> shift_]; link != 0; link = literals_[link - 1].next) {
      const Literal& entry = literals_[link - 1];
      const uint64_t bit = uint64_t{1} << link % 64;
      if (entry.window_hash != hash || (found[link / 64] & bit) != 0 || entry.size > window_end) continue;
      const std::string_view literal(entry.text, entry.size);
      const size_t begin = window_end - entry.size;
      if (!StartsWithLiteral(bytes.substr(begin), literal)) continue;
      found[link / 64] |= bit;
      const std::string_view number = FirstNumberIn(literal);
      // A FoldedText has one more byte at its start than the original.
      const size_t offset = number.empty() ? 0 : begin + (number.data() - literal.data()) - 1;
      candidates.push_back({entry.pattern, static_cast<uint32_t>(offset), number});
    }
  };

  absl::FixedArray<uint32_t, 512> windows(bytes.size());
  for (const uint32_t window : std::span(windows.data(), FindWindows(bytes, bits_, shift_, windows.data()))) {
    search_bucket(HashOfHalfWindow(&bytes[window]), window + kHalfWindowBytes);
    search_bucket(HashOfWindow(&bytes[window]), window + kWindowBytes);
  }
}

}  // namespace inferdiag::core
