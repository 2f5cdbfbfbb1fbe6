#pragma once

#include <string>

#include "base/text.h"
#include "log/event.h"
#include "log/process_stream.h"
#include "log/record.h"

namespace inferdiag::core {

// Sorts interleaved records by their writer and makes events of them. An event is passed on when it ends, so they
// come out of order; Event::position says where each began.
class EventAssembler {
 public:
  // Most lines stand by themselves and are no error. For those it passes nothing on and returns false, and the caller
  // asks for their event if it wants one.
  [[nodiscard]] bool Feed(const Record& record, EventSink sink) {
    const bool is_ordinary = record.tagged && record.fit == nullptr && record.level < Level::kError;
    if (!is_ordinary || !streams_.empty() || record.message.empty()) return Sort(record, sink);
    saw_log_ = saw_program_output_ = true;
    mention_ = false;
    return false;
  }
  const Event& EventOfLoneLine(const Record& record);

  // Ends every open event.
  void Flush(EventSink sink);
  // Ends all but tracebacks that are still being printed.
  void FlushFinished(EventSink sink);

  // Whether a person wrote the text and pasted logs into it.
  bool is_post() const { return is_post_; }
  // Whether any line had the form of a program's output.
  bool saw_log() const { return saw_log_; }

 private:
  bool Sort(const Record& record, EventSink sink);
  bool IsMention(const Record& record);
  NameMap<ProcessStream>::iterator StreamFor(const Record& record, EventSink sink);

  NameMap<ProcessStream> streams_;
  std::string previous_stream_;
  Event single_line_;
  bool mention_ = false;  // Of the last record.
  bool fenced_ = false;
  bool is_post_ = false;
  bool saw_log_ = false;
  bool saw_program_output_ = false;
};

}  // namespace inferdiag::core
