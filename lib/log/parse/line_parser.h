#pragma once

#include <absl/container/inlined_vector.h>

#include <string_view>

#include "log/parse/cache_table.h"
#include "log/parse/log_formats.h"
#include "log/parse/parsed_message.h"
#include "log/parse/prefix_parser.h"

namespace inferdiag::core {

// What a line is by itself, whatever came before it.
struct ParsedLine {
  // Outermost first. The list ends early at a prefix that is a JSON record, or a progress bar with nothing after it.
  absl::InlinedVector<const ParsedPrefix*, 3> prefixes;
  uint32_t message_size = 0;
  uint32_t width = 0;  // In characters.
  bool may_need_normalizing = false;
  bool depends_on_digits = false;    // See PrefixParser.
  ParsedMessage* message = nullptr;  // Null until it is first needed.
};

// Finds a line's prefixes and the patterns that match its message, through the *line cache*.
//
//   INFO:     10.0.0.7:4312 - "POST /v1/completions HTTP/1.1" 200 OK
//   INFO:     10.0.0.9:5120 - "POST /v1/completions HTTP/1.1" 200 OK
//
// The cache's key is a hash of the line in which all digits are equal, so these two lines share one ParsedLine. For the
// second, only the few patterns that ask for particular digits, such as the 200, are run again.
//
// The cache saves work and never changes a result: every line still reaches every later stage, so a stage may count
// lines. Sources that are scanned on one thread may share a parser.
class LineParser {
 public:
  explicit LineParser(const LogFormats& formats) : formats_(formats), prefix_parser_(formats) {}

  LineParser(const LineParser&) = delete;
  LineParser& operator=(const LineParser&) = delete;

  const LogFormats& formats() const { return formats_; }

  // The results of these two last until ClearIfFull().
  ParsedLine& Parse(std::string_view line, bool after_header = false);
  // `line` is the line that the message is part of, if the caller has parsed that.
  ParsedMessage& ParseMessage(std::string_view message, ParsedLine* line = nullptr);

  PatternMatches MatchesOf(std::string_view message, ParsedLine* line = nullptr) {
    return ParseMessage(message, line).MatchesIn(message, formats_.patterns());
  }

  // Bounds the memory of all the caches. Call it only while nothing points into them.
  void ClearIfFull();

 private:
  ParsedLine ParseUncached(std::string_view line, bool after_header);

  const LogFormats& formats_;
  PrefixParser prefix_parser_;
  // The line cache. One message may come after many different prefixes, so messages have entries of their own.
  CacheTable<ParsedLine> lines_;
  CacheTable<ParsedMessage> messages_;
};

}  // namespace inferdiag::core
