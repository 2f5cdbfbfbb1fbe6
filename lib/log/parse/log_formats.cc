#include "log/parse/log_formats.h"

namespace inferdiag::core {
namespace {

std::vector<Pattern> PatternsOf(const std::vector<Prefix>& prefixes) {
  std::vector<Pattern> patterns;
  patterns.reserve(prefixes.size());
  for (const Prefix& prefix : prefixes) patterns.push_back(prefix.pattern);
  return patterns;
}

}  // namespace

LogFormats::LogFormats(std::vector<Prefix> prefixes, std::vector<LineKindRule> kinds, std::vector<Quote> quotes,
                       PatternSet& patterns)
    : patterns_(patterns),
      prefixes_(std::move(prefixes)),
      kinds_(std::move(kinds)),
      quotes_(std::move(quotes)),
      prefix_patterns_(PatternsOf(prefixes_)) {
  for (const Prefix& prefix : prefixes_) json_fields_.Add(prefix.json_fields);
  for (const LineKindRule& rule : kinds_) kind_group_.Add(rule.pattern, &rule);
  kind_group_.JoinSet(patterns, PatternSet::Skips::kRestOfGroup);
  for (const Quote& quote : quotes_) quote_group_.Add(quote.start, &quote);
  quote_group_.JoinSet(patterns, PatternSet::Skips::kLaterGroups);
}

}  // namespace inferdiag::core
