#include "log/parse/line_parser.h"

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "log/lines/normalize.h"
#include "match/simd.h"

namespace inferdiag::core {

ParsedLine& LineParser::Parse(std::string_view line, bool after_header) {
  const auto parse = [&] { return ParseUncached(line, after_header); };
  ParsedLine& parsed = lines_.Get(line, Digits::kAny, after_header ? 1 : 0, parse);
  return parsed.depends_on_digits ? lines_.Get(line, Digits::kExact, after_header ? 1 : 0, parse) : parsed;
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

ParsedMessage& LineParser::LookupMessage(std::string_view message) {
  return messages_.Get(message, Digits::kAny, 0, [&] { return ParsedMessage{formats_.patterns().Search(message)}; });
}

PatternMatches LineParser::MatchesOf(std::string_view message, ParsedLine* line) {
  // The caller may have taken more or less off the line than its prefixes.
  const bool is_of_line = line != nullptr && line->message_size == message.size();
  if (is_of_line && line->message == nullptr) line->message = &LookupMessage(message);
  return formats_.patterns().Complete((is_of_line ? *line->message : LookupMessage(message)).patterns, message);
}

Match LineParser::Find(const Pattern& pattern, std::string_view message) {
  if (pattern.literals().reads_digits) return pattern.Find(message).value_or(Match());
  std::vector<ParsedMessage::Found>& all = LookupMessage(message).found;
  if (const auto found = std::ranges::find(all, &pattern, &ParsedMessage::Found::pattern); found != all.end()) {
    Match match{found->begin, found->end};
    for (const auto& [name, span] : found->groups) match.groups.push_back({name, span.In(message)});
    return match;
  }
  Match match = pattern.Find(message).value_or(Match());
  ParsedMessage::Found& found = all.emplace_back(ParsedMessage::Found{&pattern, match.begin, match.end});
  for (const auto& [name, text] : match.groups) found.groups.emplace_back(name, Span::Of(text, message));
  return match;
}

uint64_t LineParser::HashOfWording(std::string_view message) {
  uint64_t& wording = LookupMessage(message).wording;
  if (wording != 0) return wording;
  std::array<char, 48> start{};
  size_t size = 0;
  for (size_t at = 0; at < message.size() && size < start.size(); ++at) {
    start[size] = message[at];
    size += IsDigit(message[at]) ? 0 : 1;
  }
  return wording = StableHash({start.data(), size});
}

void LineParser::ClearIfFull() {
  if (lines_.size() + messages_.size() + prefix_parser_.size() <= limits::kCacheEntries) return;
  lines_.Clear();
  messages_.Clear();
  prefix_parser_.Clear();
}

}  // namespace inferdiag::core
