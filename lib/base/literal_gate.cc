#include "base/literal_gate.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/lower_form.h"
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

// Keeps, of each key, what is needed to tell whether a text has one of its literals.
void Thin(std::vector<LiteralGate::Occurrence>& found) {
  // Past this many, running the pattern is the quicker way to tell.
  constexpr ptrdiff_t kMostToCheck = 16;
  if (found.size() < 2) return;
  std::ranges::sort(found, {}, [](const auto& it) { return std::pair(it.key, !it.numbered.empty()); });
  auto kept = found.begin();
  for (auto first = found.begin(); first != found.end();) {
    const auto last = std::find_if(first, found.end(), [key = first->key](const auto& it) { return it.key != key; });
    if (first->numbered.empty() || last - first > kMostToCheck) {
      *kept++ = {first->key, 0, {}};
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
  std::array<char, kWindowBytes> window{};
  for (size_t at = 0; at < kWindowBytes; ++at) window[at] = InForm(literal[rarest + at]);
  const uint32_t hash = HashOfWindow(window.data());
  const uint32_t slot = hash >> filter_shift_;
  filter_[slot / 32] |= 1U << (slot % 32);
  literals_.push_back({literal.data(), static_cast<uint32_t>(literal.size()), static_cast<uint16_t>(rarest),
                       std::ranges::any_of(literal, IsDigit), hash, key, buckets_[slot / 32]});
  buckets_[slot / 32] = literals_.size();
}

std::vector<LiteralGate::Occurrence> LiteralGate::In(std::string_view text) const {
  const LowerForm lower(text);
  const std::string_view form = lower.text();
  constexpr size_t kThinAt = 1U << 16U;
  std::vector<uint32_t> windows;
  windows.reserve(64);
  FindWindows(form, filter_, filter_shift_, windows);
  std::vector<Occurrence> found;
  for (const uint32_t window : windows) {
    const uint32_t hash = HashOfWindow(form.data() + window);
    for (uint32_t link = buckets_[(hash >> filter_shift_) / 32]; link != 0; link = literals_[link - 1].next) {
      const Literal& literal = literals_[link - 1];
      if (literal.window_hash != hash || literal.window_offset > window) continue;
      const uint32_t offset = window - literal.window_offset;
      const std::string_view wanted(literal.text, literal.size);
      const std::string_view there = form.substr(offset, wanted.size());
      if (literal.numbered ? !std::ranges::equal(wanted, there, {}, InForm) : wanted != there) continue;
      found.push_back({literal.key, offset, literal.numbered ? wanted : std::string_view()});
      if (found.size() % kThinAt == 0) Thin(found);
    }
  }
  Thin(found);
  return found;
}

}  // namespace inferdiag::core
