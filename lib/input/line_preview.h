#pragma once

#include <string>
#include <string_view>

#include "log/parse/line_parser.h"
#include "log/parse/log_formats.h"

namespace inferdiag::core {

// What can be seen in one line alone, before the scan. It is used to detect a file's format and line order.
struct LinePreview {
  std::string time;     // From the outermost prefix that has a time.
  std::string process;  // The pid, rank and other names in the line's prefixes, joined.
  bool has_transport_time = false;
  bool is_tagged = false;
  bool is_record = false;  // A complete JSON record with a time. The scan reads such a line directly.
  bool has_shape = false;
  LineKind kind = LineKind::kPlain;

  // Whether the line looks like a program's output, and not like something that a person wrote.
  bool IsLogLine() const {
    using enum LineKind;
    const bool is_printed = kind == kPlain || kind == kTraceback || kind == kFrame || kind == kException ||
                            kind == kCrash || kind == kBlock || kind == kError;
    return is_tagged || !time.empty() || (has_shape && is_printed);
  }
};

class LinePreviewer {
 public:
  explicit LinePreviewer(LineParser& parser) : parser_(&parser) {}

  // Previews the first line of `text`.
  LinePreview operator()(std::string_view text) const;
  bool HasQuoteIn(std::string_view line) const;
  const MemberNames& json_fields() const { return parser_->formats().json_fields(); }

 private:
  LineParser* parser_;
};

}  // namespace inferdiag::core
