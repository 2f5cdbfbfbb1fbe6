#include "input/input_reader.h"

#include <algorithm>
#include <span>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

constexpr size_t kDetectionBytes = 64 * limits::kKiB;

bool EndsLine(std::string_view chunk) { return chunk.ends_with('\n') || chunk.ends_with('\r'); }

// Detects a caller that feeds lines without their line feeds:
//
//   for line in text.splitlines():
//       scanner.feed(line)
//
// `text` is all the chunks joined, and `ends` has the end offset of each. No chunk ended with a line feed.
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

}  // namespace

void InputReader::Feed(std::string_view chunk, Sink sink) {
  chunks_ += chunk.empty() ? 0 : 1;
  has_line_break_ = has_line_break_ || chunk.find_first_of("\n\r") != std::string_view::npos;
  if (knows_format_) return Decode(chunk, sink);
  if (chunk.empty() && buffer_.empty()) return;
  chunk_ended_line_ = chunk_ended_line_ || EndsLine(chunk);
  // Only the start of a large chunk is copied.
  const std::string_view start = chunk.substr(0, kDetectionBytes);
  chunk_ends_.push_back(buffer_.append(start).size());
  if (CanDetectFormat()) DetectFormat(sink);
  if (start.size() < chunk.size()) Decode(chunk.substr(start.size()), sink);
}

bool InputReader::CanDetectFormat() const {
  if (buffer_.size() >= kDetectionBytes) return true;
  if (!chunk_ended_line_) return false;
  // After a full line of text, no magic number can follow.
  return buffer_.size() >= FileFormat::kOpeningBytes ||
         (buffer_.find('\0') == std::string::npos && FormatOf(buffer_).kind == FileFormat::Kind::kText);
}

void InputReader::DetectFormat(Sink sink) {
  knows_format_ = true;
  format_ = FormatOf(buffer_);
  const std::string opening = std::exchange(buffer_, {});
  const std::vector<size_t> ends = std::exchange(chunk_ends_, {});
  chunks_are_lines_ =
      format_.kind == FileFormat::Kind::kText && !chunk_ended_line_ && ChunksAreLines(opening, ends, preview_);
  if (!chunks_are_lines_) return Decode(opening, sink);
  for (size_t begin = 0; const size_t end : ends) {
    Decode(std::string_view(opening).substr(begin, end - begin), sink);
    begin = end;
  }
}

void InputReader::Decode(std::string_view chunk, Sink sink) {
  if (format_.kind == FileFormat::Kind::kUnreadable) return;
  if (format_.kind == FileFormat::Kind::kArchive) {
    is_too_large_ = is_too_large_ || buffer_.size() + chunk.size() > limits::kHeldBytes;
    buffer_ += chunk.substr(0, limits::kHeldBytes - buffer_.size());
    return;
  }
  const auto decoded = [&](std::string_view text) { exports_.Feed(text, sink); };
  decoder_.Feed(chunk, decoded);
  if (chunks_are_lines_ && !EndsLine(chunk)) decoder_.Feed("\n", decoded);
}

void InputReader::Flush(Sink sink) {
  if (!knows_format_ && !buffer_.empty()) DetectFormat(sink);
  exports_.Flush(sink);
}

std::vector<Unread> InputReader::Finish(const std::string& name, Sink sink) {
  using enum Unread::Reason;
  if (!knows_format_) DetectFormat(sink);
  decoder_.Finish([&](std::string_view text) { exports_.Feed(text, sink); });
  const bool may_be_joined =
      format_.kind == FileFormat::Kind::kText && chunks_ > 1 && !has_line_break_ && !chunks_are_lines_;
  exports_.Flush(sink);

  std::vector<Unread> unread;
  if (format_.kind == FileFormat::Kind::kUnreadable) unread.push_back({kFormat, name, std::string(format_.name)});
  if (is_too_large_) unread.push_back({kTooLarge, name, InBinaryUnits(limits::kHeldBytes)});
  if (decoder_.damaged()) unread.push_back({kDamagedGzip, name});
  if (exports_.unread()) unread.push_back({exports_.unread()->reason, name, exports_.unread()->detail});
  if (may_be_joined && line_map().ranges.empty()) unread.push_back({kNoLineFeeds, name});
  return unread;
}

}  // namespace inferdiag::core
