#include "log/recall.h"

#include <absl/strings/ascii.h>

#include <algorithm>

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

std::string_view Spans::Group(std::string_view name, std::string_view text) const {
  for (const auto& [held, span] : groups_) {
    if (held == name) return span.In(text);
  }
  return {};
}

// A text matches only where its form does, and from there no further than the form's longest match.

void Reliance::OnSearch(const Pattern& pattern) {
  if (pattern.IsBlindToDigits()) return;
  if (!exact_) return Add(Span::Of(text_, text_));
  constexpr int kMostSearches = 4;
  const std::string form = FormOf(text_);
  size_t from = 0;
  for (int searches = 0; searches < kMostSearches; ++searches) {
    const std::optional<Match> match = pattern.ForForms().Find(form, from);
    if (!match) return;
    Add(Span::Of(text_.substr(match->begin, match->end - match->begin), text_));
    from = match->begin + 1;
  }
  if (from < text_.size()) Add(Span::Of(text_.substr(from), text_));
}

void Reliance::OnStart(const Pattern& pattern) {
  if (pattern.IsBlindToDigits()) return;
  if (!exact_) return Add(Span::Of(text_, text_));
  if (const auto match = pattern.ForForms().MatchStartOf(FormOf(text_)))
    Add(Span::Of(text_.substr(0, match->end), text_));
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
