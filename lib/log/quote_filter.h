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

  void Feed(Record& record, RecordSink sink);
  void Finish(RecordSink sink) { Release(false, sink); }

 private:
  // With what the record points to.
  struct Held {
    Record record;
    std::string message;
    std::shared_ptr<const Writer> writer;
  };

  void Pass(Record& record, RecordSink sink);
  void Release(bool closed, RecordSink sink);

  const Dialect* dialect_;
  Forms* forms_;
  const Quote* open_ = nullptr;
  std::string open_stream_;
  std::string open_logger_;
  bool line_ended_in_quote_ = false;
  std::vector<Held> held_;
  size_t held_bytes_ = 0;
};

}  // namespace inferdiag::core
