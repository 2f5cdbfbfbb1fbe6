#include "log/dialect.h"

namespace inferdiag::core {
namespace {

template <typename Entry>
std::vector<Pattern> PatternsOf(const std::vector<Entry>& entries) {
  std::vector<Pattern> patterns;
  patterns.reserve(entries.size());
  for (const Entry& entry : entries) patterns.push_back(entry.pattern);
  return patterns;
}

}  // namespace

Dialect::Dialect(std::vector<Prefix> prefixes, std::vector<Shape> shapes, std::vector<Quote> quotes)
    : prefixes_(std::move(prefixes)),
      shapes_(std::move(shapes)),
      quotes_(std::move(quotes)),
      prefix_patterns_(PatternsOf(prefixes_)),
      shape_patterns_(PatternsOf(shapes_)) {
  for (size_t index = 0; index < quotes_.size(); ++index) quote_starts_.Add(quotes_[index].start, index);
}

const Prefix* Dialect::PrefixOf(std::string_view text, bool after_header, std::vector<int>& scratch) const {
  scratch = prefix_patterns_.CandidatesFor(FormOf(text));
  for (const int index : scratch) {
    if ((!after_header || prefixes_[index].kind != Prefix::Kind::kTag) &&
        prefixes_[index].pattern.OccursAtStartOf(text))
      return &prefixes_[index];
  }
  return nullptr;
}

const Shape* Dialect::ShapeOf(std::string_view message, std::vector<int>& scratch) const {
  scratch = shape_patterns_.CandidatesFor(FormOf(message));
  for (const int index : scratch) {
    if (shapes_[index].pattern.OccursAtStartOf(message)) return &shapes_[index];
  }
  return nullptr;
}

std::optional<Dialect::Quotation> Dialect::FirstQuoteIn(std::string_view message) const {
  std::optional<Quotation> first;
  quote_starts_.ForEachCandidate(message, [&](size_t index, const Pattern& start) {
    const std::optional<Match> match = start.Find(message);
    if (match && (!first || match->begin < first->begin)) first = {&quotes_[index], match->begin, match->end};
  });
  return first;
}

}  // namespace inferdiag::core
