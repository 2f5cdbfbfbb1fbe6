#include "supervisor/channel.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace inferdiag::cli {

void Channel::Send(Message message) {
  if (!socket_) return;
  backlog_.Push(std::move(message));
  Flush();
}

void Channel::Flush() {
  // Limit the sends, so that a long backlog does not delay reading the engine's output.
  constexpr int kMostSends = 16;
  for (int sends = 0; sends < kMostSends && has_unsent(); ++sends) {
    if (sending_.empty()) sending_ = backlog_.Pop();
    const ssize_t size = send(socket_.get(), sending_.data(), sending_.size(), MSG_NOSIGNAL);
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return;
    sent_bytes_ += std::max<ssize_t>(size, 0);
    sending_.erase(0, size < 0 ? sending_.size() : static_cast<size_t>(size));
  }
}

std::optional<Message> Channel::Receive() {
  std::array<char, size_t{1} << 14U> buffer{};
  for (Message::Header header{}; socket_;) {
    if (received_.size() >= sizeof(header)) std::memcpy(&header, received_.data(), sizeof(header));
    if (received_.size() >= sizeof(header) + header.size) {
      Message message{header.kind, header.number, received_.substr(sizeof(header), header.size)};
      received_.erase(0, sizeof(header) + header.size);
      return message;
    }
    const ssize_t size = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (size > 0) {
      received_.append(buffer.data(), static_cast<size_t>(size));
    } else if (size < 0 && errno == EAGAIN) {
      break;
    } else if (size == 0 || errno != EINTR) {
      socket_.Close();
    }
  }
  return std::nullopt;
}

}  // namespace inferdiag::cli
