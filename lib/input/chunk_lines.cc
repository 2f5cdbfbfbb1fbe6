#include "input/chunk_lines.h"

#include <algorithm>

namespace inferdiag::core {

bool ChunksAreLines(std::string_view text, std::span<const size_t> ends, const LinePreviewer& preview) {
  // A chunk that was cut at a random place can look like the start of a line by chance. If the text has line feeds, it
  // is probably an ordinary file, so more chunks must look like lines.
  const bool has_line_feed = text.find('\n') != std::string_view::npos;
  const size_t needed = has_line_feed ? std::max<size_t>(3, ends.size() / 2) : std::max<size_t>(2, ends.size() / 8);
  if (ends.size() < needed) return false;
  size_t line_starts = 0;
  size_t begin = 0;
  for (const size_t end : ends) {
    const std::string_view chunk = text.substr(begin, end - begin);
    // A logger may write its header and a space in one call, and its message in the next. That is still one line.
    const bool may_start = begin == 0 || (text[begin - 1] != ' ' && text[begin - 1] != '\n');
    if (may_start && Trim(chunk).find(' ') != std::string_view::npos && preview(chunk).IsLogLine()) ++line_starts;
    begin = end;
  }
  return line_starts >= needed;
}

}  // namespace inferdiag::core
