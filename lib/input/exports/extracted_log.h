#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input/line_preview.h"
#include "log/json/structured_record.h"

namespace inferdiag::core {

// The log that was extracted from a file, in file order.
class ExtractedLog {
 public:
  // One line, or all the lines of one record. An entry stays together when the log is reordered.
  struct Entry {
    std::string text;  // Has no final line feed.
    int64_t file_line = 0;
    bool spans_lines = false;  // Its line feeds are real line feeds in the file, not escapes.
  };

  explicit ExtractedLog(std::string_view file) : file_(file) {}

  // The offsets given to these three should mostly ascend, because line numbers are counted from the previous offset.
  //
  // Adds a part of the file unchanged.
  void AddPlain(size_t begin, size_t end);
  // Adds lines that all came from the same place in the file.
  void AddLines(std::string_view text, size_t offset);
  void AddRecord(const StructuredRecord& record, bool spans_lines = false);

  std::vector<Entry> entries;
  bool has_records = false;
  bool is_damaged = false;      // Part of the export could only be read as plain text.
  bool ends_in_export = false;  // The export is still open at the end of the text.

 private:
  int64_t LineAt(size_t offset);

  std::string_view file_;
  size_t counted_ = 0;
  int64_t line_ = 1;
};

// When no field has a known name such as "message", the message field is guessed. This says whether the guessed fields
// really contain log lines.
bool GuessesHoldLog(const std::vector<StructuredRecord>& records, const LinePreviewer& preview);

}  // namespace inferdiag::core
