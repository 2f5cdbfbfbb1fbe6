#include "log/dialect.h"

#include <absl/strings/ascii.h>

#include <numeric>

namespace inferdiag::core {
namespace {

template <typename Entry>
std::vector<Pattern> PatternsOf(const std::vector<Entry>& entries) {
  std::vector<Pattern> patterns;
  patterns.reserve(entries.size());
  for (const Entry& entry : entries) patterns.push_back(entry.pattern);
  return patterns;
}

std::vector<int> CandidatesAmong(const PatternList& list, size_t size, std::string_view text, const Forms& forms) {
  if (!forms.plain()) return list.CandidatesFor(text);
  std::vector<int> all(size);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Level LevelNamed(std::string_view name) {
  switch (absl::ascii_toupper(name.front())) {
    case 'T':
    case 'D':
      return Level::kDebug;
    case 'I':
      return Level::kInfo;
    case 'W':
      return Level::kWarning;
    case 'E':
      return Lower(name) == "event" ? Level::kInfo : Level::kError;
    case 'C':
    case 'F':
      return Level::kFatal;
    default:
      return Level::kUnknown;
  }
}

Peeling PeelingBy(const Prefix& prefix, const Match& match, std::string_view text, Reliance& reliance) {
  // RE2 cannot look ahead, so a pattern that must see the message's beginning captures it as "rest".
  const std::string_view seen = match["rest"];
  std::string_view rest = text.substr(seen.empty() ? match.end : static_cast<size_t>(seen.data() - text.data()));
  Peeling peeling{.prefix = &prefix, .is_all = Trim(text.substr(match.end)).empty()};
  for (const auto& [name, value] : match.groups) AddField(name, value, text, peeling);
  if (prefix.suffix && !prefix.suffix->IsBlindToDigits()) reliance.Add(Span::Of(rest, text));
  if (const std::optional<Match> suffix = prefix.suffix ? prefix.suffix->Find(rest) : std::nullopt) {
    for (const auto& [name, value] : suffix->groups) AddField(name, value, text, peeling);
    rest = rest.substr(0, suffix->begin);
  }
  peeling.rest = Span::Of(rest, text);
  return peeling;
}

}  // namespace

void AddField(std::string_view name, std::string_view value, std::string_view text, Peeling& peeling) {
  const Span span = Span::Of(value, text);
  if (name == "time") peeling.time = span;
  if (name == "logger") peeling.logger = span;
  if (name == "repeats") peeling.repeats = span;
  if (name == "level") peeling.level = LevelNamed(value);
  if (name == "partial") peeling.more_follows = true;
  for (const std::string_view field : {"host", "container", "process", "pid", "rank", "device", "tag"}) {
    if (name == field) peeling.names.push_back({field, span});
  }
}

Dialect::Dialect(std::vector<Prefix> prefixes, std::vector<Shape> shapes, std::vector<Quote> quotes, PatternBank& bank)
    : bank_(bank),
      prefixes_(std::move(prefixes)),
      shapes_(std::move(shapes)),
      quotes_(std::move(quotes)),
      prefix_patterns_(PatternsOf(prefixes_)),
      shape_patterns_(PatternsOf(shapes_)),
      quote_starts_(bank) {
  for (const Quote& quote : quotes_) quote_starts_.Add(quote.start, &quote);
}

std::optional<Dialect::Quotation> Dialect::FirstQuoteIn(const Sifted& message) const {
  std::optional<Quotation> first;
  quote_starts_.ForEachMatch(message, [&](const Quote* quote, const Trial& start) {
    const Spans& found = start.Where();
    if (!first || found.begin() < first->begin) first = {quote, found.begin(), found.end()};
  });
  return first;
}

std::unique_ptr<Peeling> Dialect::Peel(std::string_view text, bool after_header, const Forms& forms,
                                       Reliance& reliance) const {
  for (const int index : CandidatesAmong(prefix_patterns_, prefixes_.size(), text, forms)) {
    const Prefix& prefix = prefixes_[index];
    if (after_header && prefix.kind == Prefix::Kind::kTag) continue;
    reliance.OnStart(prefix.pattern);
    if (const std::optional<Match> match = prefix.pattern.MatchStartOf(text)) {
      return std::make_unique<Peeling>(PeelingBy(prefix, *match, text, reliance));
    }
  }
  return nullptr;
}

Form::Fit Dialect::Fit(std::string_view message, const Forms& forms, Reliance& reliance) const {
  for (const int index : CandidatesAmong(shape_patterns_, shapes_.size(), message, forms)) {
    reliance.OnStart(shapes_[index].pattern);
    if (shapes_[index].pattern.OccursAtStartOf(message)) return {&shapes_[index]};
  }
  return {};
}

}  // namespace inferdiag::core
