#include "input/exports/export_reader.h"

#include <algorithm>

#include "base/limits.h"
#include "input/exports/exports.h"

namespace inferdiag::core {
namespace {

constexpr size_t kBufferStepBytes = 16 * limits::kKiB;
// Only this much of a line is examined.
constexpr size_t kExaminedLineBytes = 256 * limits::kKiB;
// A log may start with a JSON config and continue as gigabytes of plain text, so the format is checked again here.
constexpr size_t kRecheckBytes = limits::kMiB;
// An export may start this many lines down, after a title, a shell prompt or a spreadsheet's "sep=".
constexpr size_t kLeadingLines = 6;

std::string_view WithoutBom(std::string_view text) {
  return text.substr(text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0);
}

}  // namespace

void ExportReader::Feed(std::string_view text, Sink sink) {
  while (format_ != Format::kPlain && !text.empty()) {
    const std::string_view piece = text.substr(0, kBufferStepBytes - buffer_.size() % kBufferStepBytes);
    text.remove_prefix(piece.size());
    buffer_ += piece;
    if (ends_lines_with_return_) std::replace(buffer_.end() - std::ssize(piece), buffer_.end(), '\r', '\n');
    if (buffer_.size() == kExaminedLineBytes) TryReturnsAsLineEnds();
    if (format_ == Format::kUndecided &&
        (piece.find('\n') != std::string_view::npos || buffer_.size() % kBufferStepBytes == 0))
      Examine();
    if (buffer_.size() == kRecheckBytes || buffer_.size() == limits::kHeldBytes) RecheckFormat(sink);
    if (format_ == Format::kPlain && !buffer_.empty()) sink(std::exchange(buffer_, {}));
  }
  if (!text.empty()) sink(text);
}

void ExportReader::Flush(Sink sink) {
  if (buffer_.empty()) return;
  TryReturnsAsLineEnds();
  if (format_ == Format::kUndecided) format_ = FormatShownBy(std::string_view(buffer_).substr(examined_));
  if (format_ == Format::kUndecided) format_ = FormatByOrder();
  std::string buffered = std::exchange(buffer_, {});
  if (format_ == Format::kPlain) return sink(buffered);
  if (format_ == Format::kJson) buffered = ValidUtf8(buffered);
  ExtractedLog log = Extract(WithoutBom(buffered));
  if (log.is_damaged && !unread_) unread_ = {Unread::Reason::kDamaged};
  Emit(std::move(log), buffered, sink);
}

// Excel for the Mac can end lines with a carriage return alone. In a plain log, a carriage return usually redraws a
// progress bar. So it counts as a line end only if the text is then not a plain log.
void ExportReader::TryReturnsAsLineEnds() {
  if (format_ != Format::kUndecided || buffer_.find('\n') != std::string::npos ||
      buffer_.find('\r') == std::string::npos)
    return;
  ExportReader trial = *this;
  std::ranges::replace(trial.buffer_, '\r', '\n');
  trial.Examine();
  if (trial.format_ == Format::kUndecided) trial.format_ = trial.FormatByOrder();
  trial.ends_lines_with_return_ = true;
  if (trial.format_ != Format::kPlain) *this = std::move(trial);
}

void ExportReader::Examine() {
  while (format_ == Format::kUndecided) {
    const std::string_view rest = std::string_view(buffer_).substr(examined_, kExaminedLineBytes);
    const size_t end = rest.find('\n');
    if (end == std::string_view::npos && rest.size() < kExaminedLineBytes) return;
    format_ = FormatShownBy(rest.substr(0, end));
    if (format_ == Format::kUndecided && end == std::string_view::npos) format_ = FormatByOrder();
    examined_ += end + 1;
  }
}

ExportReader::Format ExportReader::FormatShownBy(std::string_view line) {
  const std::string_view text = Trim(WithoutBom(line));
  if (text.empty()) return Format::kUndecided;
  const LinePreview preview = preview_(line);
  const bool is_near_start = ++lines_ <= kLeadingLines;
  if (!saw_log_line_ && !preview.is_record) {
    if (MayBeginJson(text)) return Format::kJson;
    if (lines_ == 1 && BeginsWebPage(text)) return Format::kWebPage;
    if (is_near_start && IsEscapedLog(text, preview_)) return Format::kEscaped;
    if (is_near_start && !preview.is_tagged && IsTableHeader(text, preview_.json_fields())) return Format::kTable;
  }
  saw_log_line_ = saw_log_line_ || preview.is_tagged || !preview.time.empty();
  order_detector_.Add(preview);
  const bool is_decided = order_detector_.IsDecided() || (order_ == Order::kAsInFile && saw_log_line_);
  return is_decided ? FormatByOrder() : Format::kUndecided;
}

ExportReader::Format ExportReader::FormatByOrder() const {
  return order_ == Order::kOldestFirst && order_detector_.IsNewestFirst() ? Format::kNewestFirst : Format::kPlain;
}

void ExportReader::RecheckFormat(Sink sink) {
  if (format_ == Format::kUndecided) format_ = FormatByOrder();
  if (format_ == Format::kPlain) return;
  const bool is_full = buffer_.size() == limits::kHeldBytes;
  if (!is_full && format_ == Format::kNewestFirst) return;
  // The last line is incomplete, so leave it for the plain text that follows, unless it is the only line or very long.
  const size_t last_break = buffer_.rfind('\n');
  const size_t whole = last_break == std::string::npos || buffer_.size() - last_break > limits::kLineBytes
                           ? buffer_.size()
                           : last_break + 1;
  const std::string file = format_ == Format::kJson ? ValidUtf8(buffer_.substr(0, whole)) : buffer_.substr(0, whole);
  ExtractedLog log = Extract(WithoutBom(file));
  if (!is_full && log.ends_in_export) return;
  if (is_full) unread_ = {Unread::Reason::kTooLarge, "", InBinaryUnits(limits::kHeldBytes)};
  buffer_ = buffer_.substr(whole);
  Emit(std::move(log), file, sink);
}

ExtractedLog ExportReader::Extract(std::string_view file) const {
  if (format_ == Format::kJson) return LogInJson(file, preview_);
  if (format_ == Format::kTable) return LogInTable(file, preview_);
  if (format_ == Format::kWebPage) return LogInWebPage(file);
  if (format_ == Format::kEscaped) return LogInEscapedStrings(file, preview_);
  ExtractedLog log(file);
  log.AddPlain(0, file.size());
  return log;
}

void ExportReader::Emit(ExtractedLog log, std::string_view file, Sink sink) {
  format_ = Format::kPlain;
  if (order_ == Order::kOldestFirst) PutOldestFirst(log, preview_);
  int64_t line = 1;
  std::string batch;
  for (const ExtractedLog::Entry& entry : log.entries) {
    for (int64_t inner = 0, breaks = std::ranges::count(entry.text, '\n'); inner <= breaks; ++inner) {
      line_map_.Add(line++, entry.file_line + (entry.spans_lines ? inner : 0));
    }
    batch.append(entry.text) += '\n';
    if (batch.size() >= limits::kLineBytes) sink(std::exchange(batch, {}));
  }
  line_map_.AddRest(line, std::ranges::count(file, '\n') + 1);
  // An export without records must not be reported as an empty file.
  sink(log.entries.empty() ? "...\n" : batch);
}

}  // namespace inferdiag::core
