#pragma once

#include <re2/re2.h>

#include <new>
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

// If memory runs out while RE2 compiles, it writes to standard error or frees a part twice. This finds the shortage
// first, and throws. No built-in pattern needs more.
inline void CheckRoomToCompile(std::string_view source) {
  constexpr size_t kLeastBytes = size_t{160} << 10;
  constexpr size_t kBytesPerByte = 96;
  ::operator delete(::operator new(kLeastBytes + kBytesPerByte * source.size()));
}

// Older releases of RE2 have a string view of their own.
inline re2::StringPiece Piece(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace inferdiag::core
