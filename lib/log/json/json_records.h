#pragma once

#include <simdjson.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "log/json/member_names.h"
#include "log/json/structured_record.h"

namespace inferdiag::core {

struct JsonRecords {
  std::vector<StructuredRecord> records;
  size_t size = 0;  // The bytes of the JSON value, or of the part before a syntax error.
  bool is_whole = false;
};

// Finds the records in the JSON value that `text` begins with. That value and each item of a list in it may be a
// record, however deep it lies, so no service's layout has to be known:
//
//   {"hits": {"hits": [{"_source": {"@timestamp": "2026-03-14T09:20:01Z", "log": "Killed"}}, ...]}}
//                      \______________________________ one record _______________________/
//
// The part before a syntax error is still read, and so is a string that is cut short. `text` must be UTF-8.
JsonRecords ReadJsonRecords(std::string_view text, const MemberNames& names);

// A faster ReadJsonRecords() for a log with one JSON value on each line. It gives no offsets.
class JsonLineReader {
 public:
  JsonLineReader() = default;
  // It holds only buffers, so a copy starts without them.
  JsonLineReader(const JsonLineReader& /*other*/) {}
  JsonLineReader& operator=(const JsonLineReader& /*other*/) { return *this; }
  ~JsonLineReader() = default;

  // Returns nothing unless `line` is one whole value in UTF-8.
  std::optional<JsonRecords> Read(std::string_view line, const MemberNames& names);

 private:
  simdjson::dom::parser parser_;
  std::string padded_;
};

}  // namespace inferdiag::core
