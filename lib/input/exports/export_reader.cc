#include "input/exports/export_reader.h"

#include <algorithm>

#include "base/limits.h"
#include "input/exports/exports.h"

namespace inferdiag::core {
namespace {

constexpr size_t kHeldStepBytes = 16 * limits::kKiB;
// A longer line is judged by its start.
constexpr size_t kExaminedLineBytes = 256 * limits::kKiB;
// A log may begin with a JSON config and go on as plain text for gigabytes, so at this size the form is checked again.
constexpr size_t kTrialBytes = limits::kMiB;
// A title, a shell's prompt or a spreadsheet's "sep=" may come first.
constexpr size_t kLeadingLines = 6;

std::string_view WithoutMark(std::string_view text) {
  return text.substr(text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0);
}

}  // namespace

void ExportReader::Feed(std::string_view text, Sink sink) {
  while (form_ != Form::kPlain && !text.empty()) {
    const std::string_view piece = text.substr(0, kHeldStepBytes - held_.size() % kHeldStepBytes);
    text.remove_prefix(piece.size());
    held_ += piece;
    if (ends_lines_with_return_) std::replace(held_.end() - std::ssize(piece), held_.end(), '\r', '\n');
    if (held_.size() == kExaminedLineBytes) TryReturnsAsLineEnds();
    if (form_ == Form::kUndecided && (piece.find('\n') != std::string_view::npos || held_.size() % kHeldStepBytes == 0))
      Examine();
    if (held_.size() == kTrialBytes || held_.size() == limits::kHeldBytes) Reconsider(sink);
    if (form_ == Form::kPlain && !held_.empty()) sink(std::exchange(held_, {}));
  }
  if (!text.empty()) sink(text);
}

void ExportReader::Flush(Sink sink) {
  if (held_.empty()) return;
  TryReturnsAsLineEnds();
  if (form_ == Form::kUndecided) form_ = FormShownBy(std::string_view(held_).substr(examined_));
  if (form_ == Form::kUndecided) form_ = FormByOrder();
  std::string held = std::exchange(held_, {});
  if (form_ == Form::kPlain) return sink(held);
  if (form_ == Form::kJson) held = ValidUtf8(held);
  ExtractedLog log = Extract(WithoutMark(held));
  if (log.is_damaged && !unread_) unread_ = {Unread::Reason::kDamaged};
  PassOn(std::move(log), held, sink);
}

// Excel for the Mac can save so. In a plain log, a carriage return may instead draw a progress bar again.
void ExportReader::TryReturnsAsLineEnds() {
  if (form_ != Form::kUndecided || held_.find('\n') != std::string::npos || held_.find('\r') == std::string::npos)
    return;
  ExportReader trial = *this;
  std::ranges::replace(trial.held_, '\r', '\n');
  trial.Examine();
  if (trial.form_ == Form::kUndecided) trial.form_ = trial.FormByOrder();
  trial.ends_lines_with_return_ = true;
  if (trial.form_ != Form::kPlain) *this = std::move(trial);
}

void ExportReader::Examine() {
  while (form_ == Form::kUndecided) {
    const std::string_view rest = std::string_view(held_).substr(examined_, kExaminedLineBytes);
    const size_t end = rest.find('\n');
    if (end == std::string_view::npos && rest.size() < kExaminedLineBytes) return;
    form_ = FormShownBy(rest.substr(0, end));
    if (form_ == Form::kUndecided && end == std::string_view::npos) form_ = FormByOrder();
    examined_ += end + 1;
  }
}

ExportReader::Form ExportReader::FormShownBy(std::string_view line) {
  const std::string_view text = Trim(WithoutMark(line));
  if (text.empty()) return Form::kUndecided;
  const LinePreview preview = preview_(line);
  const bool leads = ++lines_ <= kLeadingLines;
  if (!saw_log_line_ && !preview.is_record) {
    if (MayBeginJson(text)) return Form::kJson;
    if (lines_ == 1 && BeginsWebPage(text)) return Form::kWebPage;
    if (leads && IsEscapedLog(text, preview_)) return Form::kEscaped;
    if (leads && !preview.is_tagged && IsTableHeader(text, preview_.json_fields())) return Form::kTable;
  }
  saw_log_line_ = saw_log_line_ || preview.is_tagged || !preview.time.empty();
  tally_.Add(preview);
  const bool is_settled = tally_.IsSettled() || (order_ == Order::kAsInFile && saw_log_line_);
  return is_settled ? FormByOrder() : Form::kUndecided;
}

ExportReader::Form ExportReader::FormByOrder() const {
  return order_ == Order::kOldestFirst && tally_.IsNewestFirst() ? Form::kNewestFirst : Form::kPlain;
}

void ExportReader::Reconsider(Sink sink) {
  if (form_ == Form::kUndecided) form_ = FormByOrder();
  if (form_ == Form::kPlain) return;
  const bool is_full = held_.size() == limits::kHeldBytes;
  if (!is_full && form_ == Form::kNewestFirst) return;
  // A line that is cut here goes on in the plain text that follows, unless it is all that there is.
  const size_t last_break = held_.rfind('\n');
  const size_t whole =
      last_break == std::string::npos || held_.size() - last_break > limits::kLineBytes ? held_.size() : last_break + 1;
  const std::string file = form_ == Form::kJson ? ValidUtf8(held_.substr(0, whole)) : held_.substr(0, whole);
  ExtractedLog log = Extract(WithoutMark(file));
  if (!is_full && log.ends_in_export) return;
  if (is_full) unread_ = {Unread::Reason::kTooLarge, "", InBinaryUnits(limits::kHeldBytes)};
  held_ = held_.substr(whole);
  PassOn(std::move(log), file, sink);
}

ExtractedLog ExportReader::Extract(std::string_view file) const {
  if (form_ == Form::kJson) return LogInJson(file, preview_);
  if (form_ == Form::kTable) return LogInTable(file, preview_);
  if (form_ == Form::kWebPage) return LogInWebPage(file);
  if (form_ == Form::kEscaped) return LogInEscapedStrings(file, preview_);
  ExtractedLog log(file);
  log.AddPlain(0, file.size());
  return log;
}

void ExportReader::PassOn(ExtractedLog log, std::string_view file, Sink sink) {
  form_ = Form::kPlain;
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
  // An export with nothing in it is not an empty file.
  sink(log.entries.empty() ? "...\n" : batch);
}

}  // namespace inferdiag::core
