#pragma once

#include <string>
#include <string_view>

#include "match/literals/literal.h"

namespace inferdiag::core {

// The literals that a text must contain for a pattern to match. Looking for them is far cheaper than running RE2.
//
//   pattern   ^(?:CUDA|HIP) error \d+: .*code 700
//   key       "|CUDA error " or "|HIP error "
//   clauses   "code 700", and ": ", and "#"
//
// The *key* is the rarest clause whose literals are long enough for the Prefilter.
template <typename String>
struct RequiredLiterals {
  String key;          // Empty if the pattern has none.
  String clauses;      // Some other clauses. Those that rule a text out soonest come first.
  String first_bytes;  // For a pattern "^(?:...)", a bit for each byte that a match may begin with. Otherwise empty.
  bool reads_digits = false;  // The pattern may tell one digit from another, as "code 700" does and \d does not.

  bool MayBeginAs(std::string_view text) const {
    if (first_bytes.empty() || text.empty()) return true;
    const auto byte = static_cast<uint8_t>(text.front());
    return (first_bytes[byte / 8] >> byte % 8 & 1) != 0;
  }
};

inline constexpr size_t kShortestKeyLiteral = 4;

// Rarity is judged by `common_lines`, a sample of healthy logs. Without a sample, longer literals count as rarer.
// This is slow, so the build does it for the built-in patterns.
RequiredLiterals<std::string> FindRequiredLiterals(std::string_view pattern, std::string_view common_lines = {});

}  // namespace inferdiag::core
