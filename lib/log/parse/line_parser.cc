#include "log/parse/line_parser.h"

#include "base/hash.h"
#include "base/limits.h"
#include "log/lines/normalize.h"
#include "match/simd.h"

namespace inferdiag::core {

ParsedLine& LineParser::Parse(std::string_view line, bool after_header) {
  const uint64_t seed = CacheSeed(this) + (after_header ? kHashSeed : 0);
  ParsedLine& parsed = Lookup(HashIgnoringDigits(line, seed), line, after_header);
  return parsed.depends_on_digits ? Lookup(StableHash(line, ~seed), line, after_header) : parsed;
}

ParsedLine& LineParser::Lookup(uint64_t hash, std::string_view line, bool after_header) {
  ParsedLine*& cached = line_cache_[{hash, line.size()}];
  if (cached == nullptr) cached = &parsed_.emplace_back(ParseUncached(line, after_header));
  return *cached;
}

ParsedLine LineParser::ParseUncached(std::string_view line, bool after_header) {
  const ByteCounts counts = CountBytes(line);
  ParsedLine parsed{.width = counts.characters,
                    .may_need_normalizing = MayNeedNormalizing(line, counts.has_unusual_byte)};
  for (bool has_header = after_header; parsed.prefixes.size() < limits::kPrefixesPerLine;) {
    const auto [prefix, depends_on_digits] = prefix_parser_.Parse(line, has_header);
    parsed.depends_on_digits = parsed.depends_on_digits || depends_on_digits;
    if (prefix == nullptr) break;
    parsed.prefixes.push_back(prefix);
    if (!prefix->prefix->json_fields.empty() || prefix->IsMessageOf(line)) break;
    // What follows a progress bar is a line of its own.
    const Prefix::Kind kind = prefix->prefix->kind;
    has_header = kind == Prefix::Kind::kProgress ? after_header : has_header || kind == Prefix::Kind::kHeader;
    line = prefix->RestOf(line);
  }
  parsed.message_size = Trim(line).size();
  return parsed;
}

PatternMatches LineParser::Match(std::string_view message, ParsedLine* line) {
  const PatternSet& patterns = formats_.patterns();
  // The caller may have taken more or less off the line than its prefixes.
  if (line == nullptr || line->message_size != message.size()) line = &Parse(message);
  if (line->message_size != message.size()) return patterns.Match(message);
  if (!line->patterns || !line->patterns->is_reusable) line->patterns = patterns.Search(message);
  return patterns.Complete(*line->patterns, message);
}

void LineParser::ClearIfFull() {
  if (line_cache_.size() + prefix_parser_.size() <= limits::kCachedLines) return;
  line_cache_.clear();
  line_cache_.reserve(limits::kCachedLines);
  parsed_.clear();
  prefix_parser_.Clear();
}

}  // namespace inferdiag::core
