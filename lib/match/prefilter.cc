#include "match/prefilter.h"

#include <algorithm>
#include <array>
#include <bit>

#include "match/pattern_analysis.h"
#include "match/simd.h"

namespace inferdiag::core {
namespace {

static_assert(kShortestLiteral >= kHalfWindowBytes);

bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }
char InForm(char byte) { return IsDigit(byte) ? '0' : byte; }

uint32_t HashOfWindow(const char* bytes) {
  return (std::rotl(HashOfHalfWindow(bytes), 15) ^ HashOfHalfWindow(bytes + kHalfWindowBytes)) * kWindowMix;
}

// Puts them in order, with few enough for each key to be looked at one by one.
void Thin(std::vector<Prefilter::Occurrence>& found, uint32_t text_size) {
  constexpr ptrdiff_t kMostPerKey = 64;
  std::ranges::sort(found, {}, [](const auto& it) { return uint64_t{it.key} << 32U | it.begin; });
  if (std::ssize(found) <= kMostPerKey) return;
  auto kept = found.begin();
  for (auto first = found.begin(); first != found.end();) {
    const auto last = std::find_if(first, found.end(), [key = first->key](const auto& it) { return it.key != key; });
    if (last - first > kMostPerKey) {
      *kept++ = {first->key, 0, text_size, std::any_of(first, last, [](const auto& it) { return it.exact; })};
    } else {
      for (auto one = first; one != last; ++one) *kept++ = *one;
    }
    first = last;
  }
  found.erase(kept, found.end());
}

}  // namespace

Prefilter::Prefilter(std::span<const Pattern> patterns) {
  // About two literals a pattern, and a word of the filter for each.
  const size_t words = std::bit_ceil(2 * patterns.size() + 64);
  shift_ = 32 - std::countr_zero(words);
  filter_.resize(words);
  buckets_.resize(words);
  literals_.reserve(words);
  for (uint32_t key = 0; key < patterns.size(); ++key) {
    for (std::string_view rest = patterns[key].literals(); !rest.empty();) {
      const size_t end = rest.find(kLiteralEnd);
      Add(rest.substr(0, end), key);
      rest.remove_prefix(end + 1);
    }
  }
}

void Prefilter::Add(std::string_view literal, uint32_t key) {
  const LowerForm lower(literal);
  const char* const form = lower.text().data();
  const bool is_short = literal.size() < kWindowBytes;
  const auto hash_at = [&](size_t at) { return is_short ? HashOfHalfWindow(form + at) : HashOfWindow(form + at); };
  // Literals begin alike more often than they end alike, and a bucket with few in it is quick to search.
  size_t offset = literal.size() - (is_short ? kHalfWindowBytes : kWindowBytes);
  while (offset > 0 && buckets_[hash_at(offset) >> shift_] != 0) --offset;

  const uint32_t bit = HashOfHalfWindow(form + offset + kHalfWindowBytes) >> kShiftToBit;
  filter_[HashOfHalfWindow(form + offset) >> shift_] |= is_short ? kAnySecondHalf : 1U << bit;
  uint32_t& bucket = buckets_[hash_at(offset) >> shift_];
  const auto size = static_cast<uint32_t>(literal.size());
  const auto first_digit = static_cast<uint32_t>(std::ranges::find_if(literal, IsDigit) - literal.begin());
  literals_.push_back({hash_at(offset), bucket, static_cast<uint32_t>(offset), size, key, first_digit, literal.data()});
  bucket = literals_.size();
}

std::vector<Prefilter::Occurrence> Prefilter::In(std::string_view text, const LowerForm& form) const {
  constexpr size_t kUsual = 64;
  const std::string_view lower = form.text();
  std::vector<uint32_t> windows;
  windows.reserve(kUsual);
  FindWindows(lower, filter_, shift_, windows);
  std::vector<Occurrence> found;
  // Numbers abound, and one occurrence that is not exact says all that more would. These are keys plus one.
  std::array<uint32_t, 16> last_keys{};
  size_t thin_at = kUsual * kUsual * kUsual;
  const auto confirm = [&](const Literal& literal, uint32_t begin) {
    const std::string_view wanted(literal.text, literal.size);
    const std::string_view there = lower.substr(begin, wanted.size());
    if (literal.HasDigits() ? !std::ranges::equal(wanted, there, {}, InForm) : wanted != there) return;
    const auto agree = [](char ours, char theirs) { return ours == theirs || !IsDigit(ours); };
    const bool exact = !literal.HasDigits() || std::ranges::equal(wanted, text.substr(begin, wanted.size()), agree);
    last_keys[literal.key % last_keys.size()] = literal.key + 1;
    if (found.empty()) found.reserve(kUsual / 2);
    found.push_back({literal.key, begin, begin + literal.size, exact});
    if (found.size() < thin_at) return;
    Thin(found, text.size());
    thin_at += found.size();
  };
  const auto search_bucket = [&](uint32_t window, uint32_t hash) __attribute__((always_inline)) {
    for (uint32_t link = buckets_[hash >> shift_]; link != 0; link = literals_[link - 1].next) {
      const Literal& literal = literals_[link - 1];
      const size_t begin = size_t{window} - literal.window_offset;
      if (literal.window_hash != hash || literal.window_offset > window || begin + literal.size > text.size()) continue;
      const bool other_digits =
          literal.HasDigits() && text[begin + literal.first_digit] != literal.text[literal.first_digit];
      if (!other_digits || last_keys[literal.key % last_keys.size()] != literal.key + 1) confirm(literal, begin);
    }
  };
  for (const uint32_t window : windows) {
    const uint32_t half = HashOfHalfWindow(&lower[window]);
    if (filter_[half >> shift_] == kAnySecondHalf) search_bucket(window, half);
    search_bucket(window, HashOfWindow(&lower[window]));
  }
  Thin(found, text.size());
  return found;
}

}  // namespace inferdiag::core
