#pragma once

#include <string>
#include <vector>

#include "log/parse/log_formats.h"
#include "log/parse/record.h"

namespace inferdiag::core {

// Takes prompts, and our own earlier reports, out of the records. A quote that never closes was not one, or was cut
// in pasting, so what follows an opening is held back and let through unless the close comes.
class QuoteFilter {
 public:
  QuoteFilter(const LogFormats& formats, Forms& forms) : formats_(&formats), forms_(&forms) {}

  // Whether a record has nothing to do with quotes. It is then sifted, and need not be fed.
  [[gnu::always_inline]] bool LetsThrough(Record& record) {
    if (!is_at_rest()) return false;
    record.matches = formats_->Sift(record.formed(), *forms_).matches;
    return !formats_->HasQuoteIn(record.sifted());
  }
  // The records that it passes on are sifted.
  void Feed(Record& record, RecordSink sink);
  bool is_at_rest() const { return open_ == nullptr && !line_ended_in_quote_; }
  void Finish(RecordSink sink) { Release(false, sink); }

 private:
  // With what the record points to.
  struct Held {
    Record record;
    std::string message;
    std::shared_ptr<const Writer> writer;
  };

  bool OpensAnotherQuote(const Record& record) const;
  void Pass(Record& record, RecordSink sink);
  void Release(bool closed, RecordSink sink);

  const LogFormats* formats_;
  Forms* forms_;
  const Quote* open_ = nullptr;
  uint64_t open_stream_ = 0;
  uint64_t open_logger_ = 0;
  bool line_ended_in_quote_ = false;
  std::vector<Held> held_;
  size_t held_bytes_ = 0;
};

}  // namespace inferdiag::core
