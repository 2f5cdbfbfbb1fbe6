#pragma once

#include <re2/re2.h>

#include <string_view>

namespace inferdiag::core {

inline RE2::Options ByteOptions() {
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_log_errors(false);
  // Each pattern's automaton grows to this before it begins afresh, and there are thousands of patterns.
  options.set_max_mem(int64_t{1} << 20);
  return options;
}

// Older releases of RE2 have a string view of their own.
inline re2::StringPiece Piece(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace inferdiag::core
