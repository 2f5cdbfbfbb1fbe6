#pragma once

#include <re2/re2.h>

#include <string_view>

namespace inferdiag::core {

// RE2 builds a pattern's automaton as it meets text, and starts again at this size. There are thousands of patterns.
inline constexpr int64_t kPatternMemory = int64_t{1} << 20;

inline RE2::Options ByteOptions(int64_t memory = kPatternMemory) {
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_log_errors(false);
  options.set_max_mem(memory);
  return options;
}

// Older releases of RE2 have a string view of their own.
inline re2::StringPiece Piece(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace inferdiag::core
