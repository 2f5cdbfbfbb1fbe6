#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "descriptor.h"
#include "supervisor/backlog.h"
#include "supervisor/message.h"

namespace inferdiag::cli {

// One end of the socket between the supervisor and the diagnosis worker.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // On a non-blocking socket this never waits. It queues what cannot be sent yet.
  void Send(Message message);
  void Flush();
  // Returns nothing if no complete message has arrived, or if the other end has closed.
  std::optional<Message> Receive();

  bool open() const { return static_cast<bool>(socket_); }
  bool has_unsent() const { return !sending_.empty() || !backlog_.empty(); }
  int descriptor() const { return socket_.get(); }
  std::int64_t sent_bytes() const { return sent_bytes_; }

 private:
  Descriptor socket_;
  Backlog backlog_;
  std::string sending_;
  std::int64_t sent_bytes_ = 0;
  std::string received_;
};

}  // namespace inferdiag::cli
