#pragma once

#include <sys/types.h>

#include <deque>
#include <string>

#include "descriptor.h"
#include "supervisor/message.h"

namespace inferdiag::cli {

// The messages that the analyst has not yet taken. An engine can print faster than its output is scanned and must
// never wait for the scan, so a burst is queued. From the oldest to the newest, the queue is:
//
//   a temporary file   what did not fit in memory
//   `thinned_`         what did not fit in the file either: output that may hold an error, and a count of the rest
//   `recent_`          the newest messages
class Backlog {
 public:
  void Push(Message message);
  // The next bytes to send; empty if there are none.
  std::string Pop();
  bool empty() const { return read_at_ == write_at_ && thinned_.empty() && recent_.empty(); }

 private:
  // In memory.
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
  // False if the file has no room.
  bool Spill(const Message& message);
  void Thin(Message message);

  Descriptor file_;
  bool tried_file_ = false;
  off_t file_limit_ = 0;
  off_t read_at_ = 0;
  off_t write_at_ = 0;
  Queue thinned_;
  Queue recent_;
};

}  // namespace inferdiag::cli
