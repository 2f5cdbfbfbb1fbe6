#include "log/parse/recall.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "match/lower_form.h"
#include "match/pattern_analysis.h"
#include "match/simd.h"

namespace inferdiag::core {

Spans::Spans(const Match& match, std::string_view text) : begin_(match.begin), end_(match.end) {
  groups_.reserve(match.groups.size());
  for (const Match::Group& group : match.groups) groups_.emplace_back(group.name, Span::Of(group.text, text));
}

Match Spans::In(std::string_view text) const {
  Match match{begin_, end_};
  for (const auto& [name, span] : groups_) match.groups.push_back({name, span.In(text)});
  return match;
}

// A text matches only where its form does, and from there no further than the form's longest match.

void Reliance::OnSearch(const Pattern& pattern) {
  if (!MayTellDigits(pattern)) return;
  // A text this long seldom comes again with other digits.
  constexpr size_t kMostBytesWorthSearching = 1024;
  if (text_.size() > kMostBytesWorthSearching) return Add(Span::Of(text_, text_));
  constexpr int kMostSearches = 4;
  size_t from = 0;
  for (int searches = 0; searches < kMostSearches; ++searches) {
    const std::optional<Match> match = pattern.ForForms().Find(text_, from);
    if (!match) return;
    AddContexts(pattern, text_.substr(match->begin, match->end - match->begin));
    from = match->begin + 1;
  }
  if (from < text_.size()) AddContexts(pattern, text_.substr(from));
}

void Reliance::OnStart(const Pattern& pattern) {
  if (!MayTellDigits(pattern)) return;
  AddContexts(pattern, text_.substr(0, pattern.ForForms().LengthAtStartOf(text_).value_or(0)));
}

bool Reliance::MayTellDigits(const Pattern& pattern) const {
  return !pattern.IsBlindToDigits() && LowerForm(text_).Meets(pattern.digit_contexts());
}

void Reliance::AddContexts(const Pattern& pattern, std::string_view part) {
  const LowerForm form(part);
  std::string_view contexts = pattern.digit_contexts();
  for (std::string_view context; !(context = TakeLiteral(contexts)).empty();) {
    if (!Holds(form.text(), context)) continue;
    const size_t first = form.text().find(context);
    Add(Span::Of(part.substr(first, form.text().rfind(context) + context.size() - first), text_));
  }
}

void Reliance::Add(Span span) {
  for (; span.size > 0 && !absl::ascii_isdigit(text_[span.begin]); --span.size) ++span.begin;
  if (span.size == 0) return;
  while (!absl::ascii_isdigit(text_[span.begin + span.size - 1])) --span.size;
  if (span_.size == 0) span_ = span;
  const uint32_t end = std::max(span_.begin + span_.size, span.begin + span.size);
  span_.begin = std::min(span_.begin, span.begin);
  span_.size = end - span_.begin;
}

}  // namespace inferdiag::core
