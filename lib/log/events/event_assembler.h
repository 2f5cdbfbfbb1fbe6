#pragma once

#include <absl/container/node_hash_map.h>

#include <optional>
#include <string>

#include "base/hash.h"
#include "log/events/event.h"
#include "log/events/process_stream.h"
#include "log/records/record.h"

namespace inferdiag::core {

// Sorts the interleaved records of many processes by their stream, and joins each stream's records into events:
//
//   (Worker pid=7) Traceback (most recent call last):      opens an event of pid 7
//   (Worker pid=8) INFO 03-14 09:20:01 [w.py:3] Loaded     stands alone
//   (Worker pid=7)   File "model.py", line 3, in load      goes on with the event
//   (Worker pid=7) KeyError: 'gate'                        becomes its headline
//
// An event is passed on when it ends, so events come out of order. Event::position says where each began.
class EventAssembler {
 public:
  // Most records stand alone and are no error. For those it passes nothing on and returns false. The caller may then
  // ask for EventOfLoneRecord().
  [[nodiscard]] bool Feed(const Record& record, EventSink sink);
  const Event& EventOfLoneRecord(const Record& record);

  // Ends every open event.
  void Flush(EventSink sink);
  // Ends every open event, except a traceback that is still being printed.
  void FlushFinished(EventSink sink);

  // For a line that has no prefix but that only an engine prints.
  void NoteProgramOutput() { saw_program_output_ = true; }

  // Whether the text is a *post*: a person wrote it, and pasted logs into it.
  bool is_post() const { return is_post_; }
  // Whether any line looked like a program's output.
  bool saw_log() const { return saw_log_; }

 private:
  struct OpenStream {
    uint64_t key = 0;
    std::string name;
    ProcessStream stream;
  };

  // Also notes what the record says about the text as a whole.
  bool IsMention(const Record& record);
  // Null if the record neither goes on with an event nor opens one.
  OpenStream* StreamFor(const Record& record, EventSink sink);
  OpenStream* Find(uint64_t key);
  std::vector<OpenStream*> StreamsByName();

  absl::node_hash_map<uint64_t, OpenStream, KeyIsHash> streams_;  // Those that are in the middle of an event.
  std::optional<uint64_t> previous_stream_;                       // The key of the stream that took the last message.
  Event lone_event_;

  bool mention_ = false;  // Of the last record.
  bool fenced_ = false;   // Inside a Markdown code block.
  bool is_post_ = false;
  bool saw_log_ = false;
  bool saw_native_line_ = false;
  bool saw_program_output_ = false;
};

}  // namespace inferdiag::core
