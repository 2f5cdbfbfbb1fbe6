#include "input/exports/extracted_log.h"

#include <algorithm>

namespace inferdiag::core {
namespace {

// Writes a record's fields as a line prefix. The prefix "exported-record" in the knowledge parses it again.
std::string PrefixOf(const StructuredRecord& record) {
  using enum MemberRole;
  std::string prefix = "\x1E";
  for (const MemberRole role : {kTime, kHost, kContainer, kProcess, kPid, kRank, kDevice}) {
    std::ranges::remove_copy_if(record.Field(role), std::back_inserter(prefix),
                                [](char byte) { return static_cast<unsigned char>(byte) < ' '; });
    prefix += '\x1F';
  }
  return prefix.append(NameOf(record.level)) += '\x1F';
}

std::vector<std::string_view> LinesIn(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  return Split(text, '\n');
}

}  // namespace

int64_t ExtractedLog::LineAt(size_t offset) {
  const auto [first, last] = std::minmax(offset, counted_);
  line_ += (offset < counted_ ? -1 : 1) * std::ranges::count(file_.substr(first, last - first), '\n');
  counted_ = offset;
  return line_;
}

void ExtractedLog::AddPlain(size_t begin, size_t end) {
  if (begin >= end) return;
  int64_t line = LineAt(begin);
  for (const std::string_view text : LinesIn(file_.substr(begin, end - begin)))
    entries.push_back({std::string(text), line++});
}

void ExtractedLog::AddLines(std::string_view text, size_t offset) {
  const int64_t line = LineAt(offset);
  for (const std::string_view it : LinesIn(text)) entries.push_back({std::string(it), line});
}

void ExtractedLog::AddRecord(const StructuredRecord& record, bool spans_lines) {
  has_records = has_records || !record.is_reply;
  if (record.fields.empty() && record.level == Level::kUnknown && !spans_lines) {
    for (const StructuredRecord::Passage& passage : record.passages) AddLines(passage.text, passage.offset);
    return;
  }
  const std::string prefix = PrefixOf(record);
  Entry entry{.file_line = LineAt(record.passages.front().offset), .spans_lines = spans_lines};
  for (const StructuredRecord::Passage& passage : record.passages) {
    for (const std::string_view line : LinesIn(passage.text)) entry.text.append(prefix).append(line) += '\n';
  }
  entry.text.pop_back();
  entries.push_back(std::move(entry));
}

bool GuessesHoldLog(const std::vector<StructuredRecord>& records, const LinePreviewer& preview) {
  return std::ranges::any_of(records, [&](const StructuredRecord& record) {
    return record.is_guessed && std::ranges::any_of(record.passages, [&](const StructuredRecord::Passage& passage) {
             return std::ranges::any_of(LinesIn(passage.text), [&](std::string_view line) {
               return line.find(' ') != std::string_view::npos && preview(line).IsLogLine();
             });
           });
  });
}

}  // namespace inferdiag::core
