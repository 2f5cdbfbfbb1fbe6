#pragma once

#include <sys/types.h>

#include <deque>
#include <string>

#include "descriptor.h"
#include "supervisor/message.h"

namespace inferdiag::cli {

// The messages that the worker has not read yet. An engine can print faster than its output is scanned, and it must
// never wait for the scan, so a burst is queued. The queue has three parts, from oldest to newest:
//
//   a temporary file   messages that did not fit in memory
//   `filtered_`        if the file is full too: only output that may contain an error, and a count of dropped lines
//   `recent_`          the newest messages
class Backlog {
 public:
  void Push(Message message);
  // Returns the next bytes to send, or an empty string.
  std::string Pop();
  bool empty() const { return read_at_ == write_at_ && filtered_.empty() && recent_.empty(); }

 private:
  // A queue in memory that knows its size in bytes.
  class Queue {
   public:
    void Push(Message message);
    Message Pop();
    bool empty() const { return messages_.empty(); }
    size_t bytes() const { return bytes_; }
    Message& newest() { return messages_.back(); }

   private:
    std::deque<Message> messages_;
    size_t bytes_ = 0;
  };

  void OpenFile();
  // Appends to the temporary file. Returns false if there is no room.
  bool Spill(const Message& message);
  void Filter(Message message);

  Descriptor file_;
  bool tried_file_ = false;
  off_t file_limit_ = 0;
  off_t read_at_ = 0;
  off_t write_at_ = 0;
  Queue filtered_;
  Queue recent_;
};

}  // namespace inferdiag::cli
