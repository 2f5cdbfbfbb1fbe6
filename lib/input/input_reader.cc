#include "input/input_reader.h"

#include "base/limits.h"
#include "input/chunk_lines.h"

namespace inferdiag::core {
namespace {

constexpr size_t kUnsettledBytes = 64 * limits::kKiB;

bool EndsLine(std::string_view chunk) { return chunk.ends_with('\n') || chunk.ends_with('\r'); }

}  // namespace

void InputReader::Feed(std::string_view chunk, Sink sink) {
  chunks_ += chunk.empty() ? 0 : 1;
  has_line_break_ = has_line_break_ || chunk.find_first_of("\n\r") != std::string_view::npos;
  if (is_settled_) return Take(chunk, sink);
  if (chunk.empty() && held_.empty()) return;
  chunk_ended_line_ = chunk_ended_line_ || EndsLine(chunk);
  // A chunk this large is not copied whole.
  const std::string_view start = chunk.substr(0, kUnsettledBytes);
  chunk_ends_.push_back(held_.append(start).size());
  if (ShowsFormat()) Settle(sink);
  if (start.size() < chunk.size()) Take(chunk.substr(start.size()), sink);
}

bool InputReader::ShowsFormat() const {
  if (held_.size() >= kUnsettledBytes) return true;
  if (!chunk_ended_line_) return false;
  // No format's mark comes after a line of text.
  return held_.size() >= FileFormat::kOpeningBytes ||
         (held_.find('\0') == std::string::npos && FormatOf(held_).kind == FileFormat::Kind::kText);
}

void InputReader::Settle(Sink sink) {
  is_settled_ = true;
  format_ = FormatOf(held_);
  const std::string opening = std::exchange(held_, {});
  const std::vector<size_t> ends = std::exchange(chunk_ends_, {});
  chunks_are_lines_ =
      format_.kind == FileFormat::Kind::kText && !chunk_ended_line_ && ChunksAreLines(opening, ends, preview_);
  if (!chunks_are_lines_) return Take(opening, sink);
  for (size_t begin = 0; const size_t end : ends) {
    Take(std::string_view(opening).substr(begin, end - begin), sink);
    begin = end;
  }
}

void InputReader::Take(std::string_view chunk, Sink sink) {
  if (format_.kind == FileFormat::Kind::kUnreadable) return;
  if (format_.kind == FileFormat::Kind::kArchive) {
    is_too_large_ = is_too_large_ || held_.size() + chunk.size() > limits::kHeldBytes;
    held_ += chunk.substr(0, limits::kHeldBytes - held_.size());
    return;
  }
  const auto decoded = [&](std::string_view text) { exports_.Feed(text, sink); };
  decoder_.Feed(chunk, decoded);
  if (chunks_are_lines_ && !EndsLine(chunk)) decoder_.Feed("\n", decoded);
}

void InputReader::Flush(Sink sink) {
  if (!is_settled_ && !held_.empty()) Settle(sink);
  exports_.Flush(sink);
}

std::vector<Unread> InputReader::Finish(const std::string& name, Sink sink) {
  using enum Unread::Reason;
  if (!is_settled_) Settle(sink);
  decoder_.Finish([&](std::string_view text) { exports_.Feed(text, sink); });
  const bool may_be_joined =
      format_.kind == FileFormat::Kind::kText && chunks_ > 1 && !has_line_break_ && !chunks_are_lines_;
  exports_.Flush(sink);

  std::vector<Unread> unread;
  if (format_.kind == FileFormat::Kind::kUnreadable) unread.push_back({kFormat, name, std::string(format_.name)});
  if (is_too_large_) unread.push_back({kTooLarge, name, InBinaryUnits(limits::kHeldBytes)});
  if (decoder_.damaged()) unread.push_back({kDamagedGzip, name});
  if (exports_.unread()) unread.push_back({exports_.unread()->reason, name, exports_.unread()->detail});
  if (may_be_joined && line_map().stretches.empty()) unread.push_back({kNoLineFeeds, name});
  return unread;
}

}  // namespace inferdiag::core
