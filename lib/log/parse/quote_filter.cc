#include "log/parse/quote_filter.h"

#include <utility>

#include "base/limits.h"

namespace inferdiag::core {

void QuoteFilter::Feed(Record& record, RecordSink sink) {
  if (record.overflow && line_ended_in_quote_) return;
  line_ended_in_quote_ = false;
  if (open_ == nullptr) return Pass(record, sink);

  // A logger that starts another message shows that the quote's end was lost, and so does another quote.
  const bool own_stream = record.writer->stream_key == open_stream_;
  const bool is_other_message = record.has_header && (record.logger.empty() || record.HashOfLogger() != open_logger_);
  if (own_stream && (is_other_message || OpensAnotherQuote(record))) {
    Release(false, sink);
    record.SetMessage(record.formed(), *formats_, *forms_);
    return Pass(record, sink);
  }
  held_.push_back({record, std::string(record.message), record.writer->self.lock()});
  held_bytes_ += record.message.size();
  if (own_stream && open_->end.OccursIn(record.message)) {
    Release(true, sink);
  } else if (held_.size() >= limits::kQuotedRecords || held_bytes_ >= limits::kQuotedBytes) {
    Release(false, sink);
  }
}

// A quoted block, such as a pod's arguments, may hold the heading of the next one, so only a string counts.
bool QuoteFilter::OpensAnotherQuote(const Record& record) const {
  if (record.message.find_first_of("'\"") == std::string_view::npos) return false;
  if (open_->start.OccursIn(record.message)) return true;
  const std::optional<Match> end = open_->end.Find(record.message);
  const auto other = end ? formats_->FirstQuoteIn(formats_->Sift(record.formed(), *forms_)) : std::nullopt;
  return other && other->content <= end->begin;
}

void QuoteFilter::Pass(Record& record, RecordSink sink) {
  const auto sift = [this](Formed text) { return formats_->Sift(text, *forms_); };
  record.matches = sift(record.formed()).matches;
  std::optional<LogFormats::Quotation> quotation = formats_->FirstQuoteIn(record.sifted());
  if (!quotation) return sink(record);

  // A line may hold many quotes, as a chat does. Past a few, the rest of it is taken as quoted.
  std::string_view rest = record.message;
  std::string unquoted;
  for (size_t count = 0; quotation; ++count, quotation = formats_->FirstQuoteIn(sift(forms_->Of(rest)))) {
    unquoted += rest.substr(0, quotation->begin);
    rest.remove_prefix(quotation->content);
    const std::optional<Match> end = quotation->quote->end.Find(rest);
    line_ended_in_quote_ = !end || count >= limits::kQuotesPerLine;
    rest.remove_prefix(line_ended_in_quote_ ? rest.size() : end->end);
    if (!end && !quotation->quote->single_line) {
      open_ = quotation->quote;
      open_stream_ = record.writer->stream_key;
      open_logger_ = record.HashOfLogger();
    }
  }
  record.SetMessage(forms_->Of(Trim(unquoted.append(rest))), *formats_, *forms_);
  record.matches = sift(record.formed()).matches;
  sink(record);
}

void QuoteFilter::Release(bool closed, RecordSink sink) {
  const uint64_t stream = open_stream_;
  held_bytes_ = 0;
  for (Held& held : std::exchange(held_, {})) {
    if (closed && held.writer->stream_key == stream) continue;
    held.record.SetMessage(forms_->Of(held.message), *formats_, *forms_);
    Pass(held.record, sink);
  }
  open_ = nullptr;
}

}  // namespace inferdiag::core
