#pragma once

#include <string>
#include <string_view>

#include "log/parse/forms.h"
#include "log/parse/log_formats.h"

namespace inferdiag::core {

// What a line shows by itself, before any scan.
struct LinePreview {
  std::string time;    // The outermost.
  std::string writer;  // All that its prefixes say of who printed it.
  bool has_transport_time = false;
  bool is_tagged = false;
  bool is_record = false;  // A whole JSON record with a time, which a scan reads as it reads any line.
  bool has_shape = false;
  Shape::Kind kind = Shape::Kind::kPlain;

  // Whether a program, and not a person, is likely to have begun a line like this.
  bool IsLogLine() const {
    using enum Shape::Kind;
    const bool is_printed = kind == kPlain || kind == kTraceback || kind == kFrame || kind == kException ||
                            kind == kCrash || kind == kBlock || kind == kError;
    return is_tagged || !time.empty() || (has_shape && is_printed);
  }
};

class LinePreviewer {
 public:
  LinePreviewer(const LogFormats& formats, Forms& forms) : formats_(&formats), forms_(&forms) {}

  // Of the first line of `text`.
  LinePreview operator()(std::string_view text) const;
  bool HasQuoteIn(std::string_view line) const;
  const MemberNames& json_fields() const { return formats_->prefixes().json_fields(); }

 private:
  const LogFormats* formats_;
  Forms* forms_;
};

}  // namespace inferdiag::core
