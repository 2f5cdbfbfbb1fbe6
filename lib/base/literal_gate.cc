#include "base/literal_gate.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/pattern_analysis.h"
#include "base/vector_scan.h"

namespace inferdiag::core {
namespace {

static_assert(kShortestLiteral >= kWindowBytes);

using ByteTable = std::array<uint8_t, 256>;

constexpr ByteTable kRarity = [] {
  constexpr std::string_view kCommonestFirst = "0123456789 eto:na.rsi,l-dcpu_=m/fgh[]kbywvq";
  ByteTable table{};
  table.fill(kCommonestFirst.size() - 9);
  for (size_t at = 0; at < kCommonestFirst.size(); ++at) table[kCommonestFirst[at]] = at < 10 ? 0 : at - 9;
  return table;
}();

uint8_t Rarity(char byte) { return kRarity[static_cast<uint8_t>(byte)]; }
bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }
char InForm(char byte) { return IsDigit(byte) ? '0' : byte; }

uint32_t WindowAt(const char* bytes) {
  uint32_t window = 0;
  std::memcpy(&window, bytes, kWindowBytes);
  return window;
}

std::array<char, kWindowBytes> FormOfWindow(std::string_view literal, size_t offset) {
  std::array<char, kWindowBytes> window{};
  for (size_t at = 0; at < kWindowBytes; ++at) window[at] = InForm(literal[offset + at]);
  return window;
}

// Puts them in order, with few enough for each key to be looked at one by one.
void Thin(std::vector<LiteralGate::Occurrence>& found, uint32_t text_size) {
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

LiteralGate::LiteralGate(std::span<const Pattern> patterns) {
  // About two literals a pattern, and a word of the filter for each.
  const size_t words = std::bit_ceil(2 * patterns.size() + 64);
  filter_shift_ = 32 - 5 - std::countr_zero(words);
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

void LiteralGate::Add(std::string_view literal, uint32_t key) {
  constexpr size_t kBytesConsidered = 24;
  uint32_t rarest = 0;
  int rarity = Rarity(literal[0]) + Rarity(literal[1]) + Rarity(literal[2]) + Rarity(literal[3]);
  int most_rarity = rarity;
  for (uint32_t end = kWindowBytes; end < std::min(literal.size(), kBytesConsidered); ++end) {
    rarity += Rarity(literal[end]) - Rarity(literal[end - kWindowBytes]);
    if (rarity > most_rarity) std::tie(rarest, most_rarity) = std::pair(end + 1 - kWindowBytes, rarity);
  }
  const uint32_t hash = HashOfWindow(FormOfWindow(literal, rarest).data());
  const uint32_t slot = hash >> filter_shift_;
  filter_[slot / 32] |= 1U << (slot % 32);
  literals_.push_back({hash, buckets_[slot / 32], WindowAt(FormOfWindow(literal, literal.size() - kWindowBytes).data()),
                       static_cast<uint16_t>(rarest), std::ranges::any_of(literal, IsDigit),
                       static_cast<uint32_t>(literal.size()), key, literal.data()});
  buckets_[slot / 32] = literals_.size();
}

std::vector<LiteralGate::Occurrence> LiteralGate::In(std::string_view text, const LowerForm& form) const {
  constexpr size_t kUsual = 64;
  const std::string_view lower = form.text();
  std::vector<uint32_t> windows;
  windows.reserve(kUsual);
  FindWindows(lower, filter_, filter_shift_, windows);
  std::vector<Occurrence> found;
  size_t thin_at = kUsual * kUsual * kUsual;
  const auto confirm = [&](const Literal& literal, uint32_t begin) {
    const std::string_view wanted(literal.text, literal.size);
    const std::string_view there = lower.substr(begin, wanted.size());
    if (literal.has_digits ? !std::ranges::equal(wanted, there, {}, InForm) : wanted != there) return;
    const auto agree = [](char ours, char theirs) { return ours == theirs || !IsDigit(ours); };
    const bool exact = !literal.has_digits || std::ranges::equal(wanted, text.substr(begin, wanted.size()), agree);
    if (found.empty()) found.reserve(kUsual / 2);
    found.push_back({literal.key, begin, begin + literal.size, exact});
    if (found.size() < thin_at) return;
    Thin(found, text.size());
    thin_at += found.size();
  };
  for (const uint32_t window : windows) {
    const uint32_t hash = HashOfWindow(lower.data() + window);
    for (uint32_t link = buckets_[(hash >> filter_shift_) / 32]; link != 0;) {
      const Literal& literal = literals_[link - 1];
      link = literal.next;
      const size_t end = size_t{window} + literal.size - literal.window_offset;
      if (literal.window_offset > window || end > lower.size()) continue;
      if (WindowAt(&lower[end - kWindowBytes]) == literal.ending && literal.window_hash == hash) {
        confirm(literal, end - literal.size);
      }
    }
  }
  Thin(found, text.size());
  return found;
}

}  // namespace inferdiag::core
