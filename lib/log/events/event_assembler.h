#pragma once

#include <optional>

#include "log/events/event.h"
#include "log/events/open_streams.h"
#include "log/parse/record.h"

namespace inferdiag::core {

// Sorts interleaved records by their writer and makes events of them. An event is passed on when it ends, so they
// come out of order; Event::position says where each began.
class EventAssembler {
 public:
  // Most lines stand by themselves and are no error. For those it passes nothing on and returns false, and the caller
  // asks for their event if it wants one.
  [[nodiscard, gnu::always_inline]] bool Feed(const Record& record, EventSink sink) {
    const bool is_ordinary = record.fit == nullptr && record.level < Level::kError && !record.message.empty();
    if (!is_ordinary || !IsAtRest(*record.writer)) return Sort(record, sink);
    if (record.tagged) saw_program_output_ = true;
    if (record.tagged || !record.time.empty()) saw_log_ = true;
    mention_ = false;
    return false;
  }
  const Event& EventOfLoneLine(const Record& record);

  // Ends every open event.
  void Flush(EventSink sink);
  // Ends all but tracebacks that are still being printed.
  void FlushFinished(EventSink sink);

  // Whether no open event could take the writer's next line.
  [[gnu::always_inline]] bool IsAtRest(const Writer& writer) {
    return streams_.size() == 0 || (!previous_stream_ && streams_.Find(writer.stream_key) == nullptr);
  }
  // For a line that only an engine prints, though it has no prefix.
  void NoteProgramOutput() { saw_program_output_ = true; }
  // Whether a person wrote the text and pasted logs into it.
  bool is_post() const { return is_post_; }
  // Whether any line had the form of a program's output.
  bool saw_log() const { return saw_log_; }

 private:
  bool Sort(const Record& record, EventSink sink);
  bool IsMention(const Record& record);
  // Null if the record neither goes on with an event nor opens one.
  OpenStreams::Entry* StreamFor(const Record& record, EventSink sink);

  OpenStreams streams_;
  std::optional<uint64_t> previous_stream_;  // The key of the one that took the last message.
  Event single_line_;
  bool saw_native_line_ = false;
  bool mention_ = false;  // Of the last record.
  bool fenced_ = false;
  bool is_post_ = false;
  bool saw_log_ = false;
  bool saw_program_output_ = false;
};

}  // namespace inferdiag::core
