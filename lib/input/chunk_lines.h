#pragma once

#include <span>
#include <string_view>

#include "input/line_preview.h"

namespace inferdiag::core {

// Detects a caller that feeds lines without their line feeds:
//
//   for line in text.splitlines():
//       scanner.feed(line)
//
// `text` is all the chunks joined, and `ends` has the end offset of each. No chunk ended with a line feed.
bool ChunksAreLines(std::string_view text, std::span<const size_t> ends, const LinePreviewer& preview);

}  // namespace inferdiag::core
