#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "log/parse/log_formats.h"
#include "log/parse/prefix_parser.h"

namespace inferdiag::core {

// What a line is by itself, whatever came before it.
struct ParsedLine {
  // Outermost first. The list ends early at a prefix that is a JSON record, or a progress bar with nothing after it.
  absl::InlinedVector<const ParsedPrefix*, 3> prefixes;
  uint32_t message_size = 0;
  uint32_t width = 0;  // In characters.
  bool may_need_normalizing = false;
  bool depends_on_digits = false;                // See PrefixParser.
  std::optional<PatternSet::Template> patterns;  // Of the message. They are searched for when first needed.
};

// Finds a line's prefixes and the patterns that match its message, through the *line cache*.
//
//   INFO:     10.0.0.7:4312 - "POST /v1/completions HTTP/1.1" 200 OK
//   INFO:     10.0.0.9:5120 - "POST /v1/completions HTTP/1.1" 200 OK
//
// The cache's key is a hash of the line with any digits, so these two lines share one ParsedLine. For the second, only
// the few patterns that ask for particular digits, such as the 200, are run again.
//
// The cache saves work and never changes a result: every line still reaches every later stage, so a stage may count
// lines. Sources that are scanned on one thread may share a parser.
class LineParser {
 public:
  explicit LineParser(const LogFormats& formats) : formats_(formats), prefix_parser_(formats) {}

  LineParser(const LineParser&) = delete;
  LineParser& operator=(const LineParser&) = delete;

  const LogFormats& formats() const { return formats_; }

  // The result lasts until ClearIfFull().
  ParsedLine& Parse(std::string_view line, bool after_header = false);

  // The patterns that match `message`. `line` is the line that it is part of, if the caller has parsed that.
  PatternMatches Match(std::string_view message, ParsedLine* line = nullptr);

  // Bounds the memory of both caches. Call it only while nothing points into them.
  void ClearIfFull();

 private:
  ParsedLine& Lookup(uint64_t hash, std::string_view line, bool after_header);
  ParsedLine ParseUncached(std::string_view line, bool after_header);

  const LogFormats& formats_;
  PrefixParser prefix_parser_;
  std::deque<ParsedLine> parsed_;
  absl::flat_hash_map<CacheKey, ParsedLine*, KeyIsHash> line_cache_;
};

}  // namespace inferdiag::core
