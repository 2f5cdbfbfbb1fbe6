#pragma once

#include <span>
#include <string_view>

#include "input/line_preview.h"

namespace inferdiag::core {

// Whether each chunk was a line without its line feed, as in `for line in text.splitlines(): scanner.feed(line)`. None
// of the chunks ended with a line feed; `text` has them all, and `ends` says where each one ends.
bool ChunksAreLines(std::string_view text, std::span<const size_t> ends, const LinePreviewer& preview);

}  // namespace inferdiag::core
