#pragma once

#include <optional>
#include <string>
#include <vector>

#include "log/events/event.h"
#include "log/records/record.h"

namespace inferdiag::core {

// Joins the records of one stream into events. It is a state machine over the kinds of the lines:
//
//   Traceback (most recent call last):      kTraceback   kIdle -> kFrames
//     File "model.py", line 3, in load      kFrame       adds a frame
//       w = weights[name]                   kPlain       the frame's source line
//   KeyError: 'gate'                        kException   the headline; kFrames -> kMessage
//   INFO 03-14 09:20:02 [a.py:1] Retrying   kPlain       another logger, so the event ends
//
// Processes without tags share a stream. So a line that does not fit an open traceback is passed on by itself, and the
// traceback stays open.
class ProcessStream {
 public:
  // Whether a record can begin more than a single-line event.
  static bool Opens(const Record& record);
  // Makes a record into an event of one line, reusing the memory that `event` has.
  static void Describe(const Record& record, bool mention, Event& event);

  void Feed(const Record& record, bool mention, EventSink sink);
  void Close(EventSink sink);

  // Nothing is open or pending, so the stream can be forgotten.
  bool idle() const {
    return state_ == State::kIdle && !chained_ && announced_by_ == LineKind::kPlain && !dumped_process_;
  }
  bool awaits_exception() const { return state_ == State::kFrames; }
  int64_t last_position() const { return last_position_; }

 private:
  enum class State {
    kIdle,
    kFrames,   // In a traceback, before its exception.
    kMessage,  // After a headline, taking the rest of its message.
    kStack,    // After a signal or in a dump, taking frames.
  };

  bool FeedFrames(const Record& record, EventSink sink);
  bool FeedMessage(const Record& record);
  bool FeedStack(const Record& record);
  void Start(const Record& record, bool mention, EventSink sink);
  void StartTraceback(const Record& record, bool mention, EventSink sink);
  void Open(const Record& record, bool mention, Event::Kind kind, State state);

  bool IsFromSameLogger(const Record& record) const;
  void SetHeadline(const Record& record, std::string_view text);
  void AddLine(const Record& record);
  void AddFrame(const Record& record);
  void AddSource(const Record& record, std::string_view source);

  State state_ = State::kIdle;
  Event event_;
  size_t bytes_ = 0;
  int64_t last_position_ = 0;

  // The logger that printed the open event. It counts only for lines that have a header.
  uint64_t logger_ = 0;
  Level level_ = Level::kUnknown;
  Level record_level_ = Level::kUnknown;

  size_t frame_indent_ = 0;
  bool wants_source_ = false;
  bool innermost_first_ = false;
  bool in_other_thread_ = false;
  bool has_header_line_ = false;
  bool has_header_so_far_ = false;  // Each line of the traceback has had a header.
  bool has_block_ = false;
  bool has_source_ = false;  // Of the last frame.
  EventLine last_source_;
  size_t blanks_ = 0;
  size_t strays_ = 0;

  // What earlier lines said about the next event.
  bool chained_ = false;
  LineKind announced_by_ = LineKind::kPlain;
  std::optional<ProcessId> dumped_process_;
};

}  // namespace inferdiag::core
