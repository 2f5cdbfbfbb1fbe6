#pragma once

#include <string>
#include <vector>

#include "log/dialect.h"
#include "log/record.h"

namespace inferdiag::core {

// Takes prompts, and our own earlier reports, out of the records. A quote that never closes was not one, or was cut
// in pasting, so what follows an opening is held back and let through unless the close comes.
class QuoteFilter {
 public:
  QuoteFilter(const Dialect& dialect, Forms& forms) : dialect_(&dialect), forms_(&forms) {}

  // The records that it passes on are sifted.
  template <typename Sink>
  void Feed(Record& record, const Sink& sink) {
    if (open_ != nullptr || line_ended_in_quote_) return FeedInQuote(record, sink);
    record.matches = dialect_->Sift(record.formed(), *forms_).matches;
    return dialect_->HasQuoteIn(record.sifted()) ? Pass(record, sink) : sink(record);
  }
  void Finish(RecordSink sink) { Release(false, sink); }

 private:
  // With what the record points to.
  struct Held {
    Record record;
    std::string message;
    std::shared_ptr<const Writer> writer;
  };

  void FeedInQuote(Record& record, RecordSink sink);
  void Pass(Record& record, RecordSink sink);
  void Release(bool closed, RecordSink sink);

  const Dialect* dialect_;
  Forms* forms_;
  const Quote* open_ = nullptr;
  std::string open_stream_;
  uint64_t open_logger_ = 0;
  bool line_ended_in_quote_ = false;
  std::vector<Held> held_;
  size_t held_bytes_ = 0;
};

}  // namespace inferdiag::core
