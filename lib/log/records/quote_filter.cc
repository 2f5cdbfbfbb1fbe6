#include "log/records/quote_filter.h"

#include <utility>

#include "base/limits.h"

namespace inferdiag::core {

void QuoteFilter::Take(Record& record, size_t times_held, RecordSink sink) {
  if (record.overflow && line_ended_in_quote_) return;
  line_ended_in_quote_ = false;
  if (open_ == nullptr) {
    PassWithoutQuotes(record, sink);
    // Many quotes that never close would otherwise hold the same records again and again.
    if (times_held >= limits::kOverlappingQuotes) open_ = nullptr;
    return;
  }

  // If the same process starts another message or another quote, then the end of the open quote was lost.
  const bool own_stream = record.process->stream_key == open_stream_;
  const bool is_other_message = record.has_header && (record.logger == 0 || record.logger != open_logger_);
  if (own_stream && (is_other_message || OpensAnotherQuote(record))) {
    Release(false, sink);
    return Take(record, times_held, sink);
  }

  held_.push_back({record, std::string(record.message), times_held + 1});
  held_bytes_ += record.message.size();
  if (own_stream && open_->end.OccursIn(record.message)) {
    Release(true, sink);
  } else if (held_.size() >= limits::kQuotedRecords || held_bytes_ >= limits::kQuotedBytes) {
    Release(false, sink);
  }
}

std::optional<QuoteFilter::Opening> QuoteFilter::FirstOpeningIn(std::string_view text,
                                                                const PatternMatches& matches) const {
  std::optional<Opening> first;
  parser_->formats().quotes().ForEachIn(matches, [&](const Quote* quote, const Pattern& start) {
    const std::optional<Match> match = start.Find(text);
    if (match && (!first || match->begin < first->begin)) first = {quote, match->begin, match->end};
  });
  return first;
}

// A quoted block, such as a pod's arguments, may hold the heading of the next block. So only a string counts here.
bool QuoteFilter::OpensAnotherQuote(const Record& record) const {
  if (record.message.find_first_of("'\"") == std::string_view::npos) return false;
  if (open_->start.OccursIn(record.message)) return true;
  const std::optional<Match> end = open_->end.Find(record.message);
  const auto other = end ? FirstOpeningIn(record.message, record.matches) : std::nullopt;
  return other && other->content <= end->begin;
}

void QuoteFilter::PassWithoutQuotes(Record& record, RecordSink sink) {
  if (parser_->formats().quotes().FirstIn(record.matches) == nullptr) return sink(record);

  // A line may hold many quotes, as a chat does. After a few, the rest of the line is taken as quoted.
  std::string_view rest = record.message;
  std::string unquoted;
  std::optional<Opening> opening = FirstOpeningIn(rest, record.matches);
  for (size_t count = 0; opening; ++count, opening = FirstOpeningIn(rest, parser_->MatchesOf(rest))) {
    unquoted += rest.substr(0, opening->begin);
    rest.remove_prefix(opening->content);
    const std::optional<Match> end = opening->quote->end.Find(rest);
    line_ended_in_quote_ = !end || count >= limits::kQuotesPerLine;
    rest.remove_prefix(line_ended_in_quote_ ? rest.size() : end->end);
    if (!end && !opening->quote->single_line) {
      open_ = opening->quote;
      open_stream_ = record.process->stream_key;
      open_logger_ = record.logger;
    }
  }
  record.SetMessage(Trim(unquoted.append(rest)), *parser_);
  sink(record);
}

void QuoteFilter::Release(bool closed, RecordSink sink) {
  const uint64_t stream = open_stream_;
  open_ = nullptr;
  held_bytes_ = 0;
  for (HeldRecord& held : std::exchange(held_, {})) {
    if (closed && held.record.process->stream_key == stream) continue;
    held.record.SetMessage(held.message, *parser_);
    Take(held.record, held.times_held, sink);
  }
}

}  // namespace inferdiag::core
