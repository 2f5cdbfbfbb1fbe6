#include "input/chunk_lines.h"

#include <algorithm>

namespace inferdiag::core {

bool ChunksAreLines(std::string_view text, std::span<const size_t> ends, const LinePreviewer& preview) {
  // A chunk that is cut at random begins like a line now and then, so the more the text is like a file, the more must.
  const bool has_line_feed = text.find('\n') != std::string_view::npos;
  const size_t needed = has_line_feed ? std::max<size_t>(3, ends.size() / 2) : std::max<size_t>(2, ends.size() / 8);
  if (ends.size() < needed) return false;
  size_t line_starts = 0;
  size_t begin = 0;
  for (const size_t end : ends) {
    const std::string_view chunk = text.substr(begin, end - begin);
    // A logger may write its header, with the space after that, apart from its message.
    const bool may_start = begin == 0 || (text[begin - 1] != ' ' && text[begin - 1] != '\n');
    if (may_start && Trim(chunk).find(' ') != std::string_view::npos && preview(chunk).IsLogLine()) ++line_starts;
    begin = end;
  }
  return line_starts >= needed;
}

}  // namespace inferdiag::core
