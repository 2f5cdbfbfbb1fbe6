#include "match/prefilter.h"

#include <algorithm>
#include <bit>

#include "match/required_literals.h"
#include "match/simd.h"

namespace inferdiag::core {
namespace {

static_assert(kShortestKeyLiteral >= kHalfWindowBytes);

// The word of the table for a short literal, which any four bytes may follow.
constexpr uint32_t kAllBits = UINT32_MAX;
constexpr size_t kMostCandidatesForAnyDigits = 64;

uint32_t HashOfWindow(const char* bytes) {
  return (std::rotl(HashOfHalfWindow(bytes), 15) ^ HashOfHalfWindow(bytes + kHalfWindowBytes)) * kWindowMix;
}

}  // namespace

bool PatternCandidate::DigitsAgreeWith(std::string_view original) const {
  for (size_t at = 0; at < literal.size(); ++at) {
    // A FoldedText has one more byte at its start.
    if (IsDigit(literal[at]) && original[offset + at - 1] != literal[at]) return false;
  }
  return true;
}

Prefilter::Prefilter(std::span<const Pattern> patterns) : pattern_count_(patterns.size()) {
  // A pattern has about two literals, and the table has a word for each.
  const size_t words = std::bit_ceil(2 * patterns.size() + 64);
  shift_ = 32 - std::countr_zero(words);
  bits_.resize(words);
  buckets_.resize(words);
  literals_.reserve(words);
  for (uint32_t index = 0; index < patterns.size(); ++index) {
    for (std::string_view key = patterns[index].literals().key; key.size() > 1;) Add(TakeLiteral(key), index);
  }
}

void Prefilter::Add(std::string_view literal, uint32_t pattern) {
  const FoldedText folded_text(literal);
  const char* const folded = &folded_text.text()[1];
  const bool is_short = literal.size() < kWindowBytes;
  const auto hash_at = [&](size_t at) { return is_short ? HashOfHalfWindow(folded + at) : HashOfWindow(folded + at); };
  // Literals begin alike more often than they end alike, so take the last window that has a bucket to itself.
  size_t offset = literal.size() - (is_short ? kHalfWindowBytes : kWindowBytes);
  while (offset > 0 && buckets_[hash_at(offset) >> shift_] != 0) --offset;

  const uint32_t bit = HashOfHalfWindow(folded + offset + kHalfWindowBytes) >> kShiftToBit;
  bits_[HashOfHalfWindow(folded + offset) >> shift_] |= is_short ? kAllBits : 1U << bit;
  uint32_t& bucket = buckets_[hash_at(offset) >> shift_];
  literals_.push_back({literal.data(), hash_at(offset), bucket, pattern, static_cast<uint8_t>(literal.size()),
                       static_cast<uint8_t>(offset), std::ranges::any_of(literal, IsDigit)});
  bucket = literals_.size();
}

Prefilter::Result Prefilter::Search(std::string_view text, const FoldedText& folded) const {
  const std::string_view bytes = folded.text();
  Result result;
  absl::FixedArray<uint64_t, 128> settled(pattern_count_ / 64 + 1, 0);  // A bit for each pattern that needs no more.

  const auto compare = [&](const Literal& literal, uint32_t offset) {
    uint64_t& word = settled[literal.pattern / 64];
    const uint64_t bit = uint64_t{1} << literal.pattern % 64;
    const std::string_view wanted(literal.text, literal.size);
    if ((word & bit) != 0 || !StartsWithLiteral(bytes.substr(offset), wanted)) return;
    if (literal.has_exact_digit) {
      const PatternCandidate candidate{literal.pattern, offset, wanted};
      result.for_any_digits = result.for_any_digits && result.candidates.size() < kMostCandidatesForAnyDigits;
      if (result.for_any_digits) return result.candidates.push_back(candidate);
      if (!candidate.DigitsAgreeWith(text)) return;
    }
    result.candidates.push_back({literal.pattern});
    word |= bit;
  };
  const auto search_bucket = [&](uint32_t window, uint32_t hash) {
    for (uint32_t link = buckets_[hash >> shift_]; link != 0; link = literals_[link - 1].next) {
      const Literal& literal = literals_[link - 1];
      if (literal.window_hash == hash && literal.window_offset <= window)
        compare(literal, window - literal.window_offset);
    }
  };

  absl::FixedArray<uint32_t, 512> windows(bytes.size() + kPaddingBytes);
  for (const uint32_t window : std::span(windows.data(), FindWindows(bytes, bits_, shift_, windows.data()))) {
    const uint32_t half = HashOfHalfWindow(&bytes[window]);
    if (bits_[half >> shift_] == kAllBits) search_bucket(window, half);
    search_bucket(window, HashOfWindow(&bytes[window]));
  }
  return result;
}

}  // namespace inferdiag::core
