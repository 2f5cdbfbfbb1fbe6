#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input/line_preview.h"
#include "log/json/structured_record.h"

namespace inferdiag::core {

// The log inside a file, in the file's order.
class ExtractedLog {
 public:
  // What has to stay together when the order is changed: a line, or all the lines of a record.
  struct Entry {
    std::string text;  // Without a line feed at its end.
    int64_t file_line = 0;
    bool spans_lines = false;  // Its line feeds are the file's too, and not escapes.
  };

  explicit ExtractedLog(std::string_view file) : file_(file) {}

  // These take places in the file in ascending order, or nearly so.
  // A part of the file, as it stands.
  void AddPlain(size_t begin, size_t end);
  // Lines that all came from one place.
  void AddLines(std::string_view text, size_t offset);
  void AddRecord(const StructuredRecord& record, bool spans_lines = false);

  std::vector<Entry> entries;
  bool has_records = false;
  bool is_damaged = false;      // A part of an export could only be read as plain text.
  bool ends_in_export = false;  // So more of the file would be more of the export.

 private:
  int64_t LineAt(size_t offset);

  std::string_view file_;
  size_t counted_ = 0;
  int64_t line_ = 1;
};

// Whether records whose messages had to be guessed turned out to hold a log.
bool GuessesHoldLog(const std::vector<StructuredRecord>& records, const LinePreviewer& preview);

}  // namespace inferdiag::core
