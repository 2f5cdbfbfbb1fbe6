#pragma once

#include <optional>
#include <string>
#include <vector>

#include "log/records/record.h"

namespace inferdiag::core {

// Takes users' prompts, and inferdiag's own earlier reports, out of the records, so that no rule matches them:
//
//   Received request 7: prompt: 'why CUDA out of memory?', params: SamplingParams(n=1)
//   Received request 7: : SamplingParams(n=1)
//
// A quote may run over many lines. But a quote that never closes was none, or was cut when it was pasted. So the
// records after an opening are held back. They are dropped if the quote closes, and otherwise passed on.
class QuoteFilter {
 public:
  explicit QuoteFilter(LineParser& parser) : parser_(&parser) {}

  void Feed(Record& record, RecordSink sink);
  void Finish(RecordSink sink) { Release(false, sink); }

 private:
  struct HeldRecord {
    Record record;
    std::string message;
  };

  struct Opening {
    const Quote* quote;
    size_t begin;
    size_t content;  // Where the quoted text begins.
  };

  std::optional<Opening> FirstOpeningIn(std::string_view text, const PatternMatches& matches) const;
  bool OpensAnotherQuote(const Record& record) const;
  void PassWithoutQuotes(Record& record, RecordSink sink);
  void Release(bool closed, RecordSink sink);

  LineParser* parser_;
  const Quote* open_ = nullptr;
  uint64_t open_stream_ = 0;
  uint64_t open_logger_ = 0;
  bool line_ended_in_quote_ = false;
  std::vector<HeldRecord> held_;
  size_t held_bytes_ = 0;
};

}  // namespace inferdiag::core
