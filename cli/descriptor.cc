#include "descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sys/resource.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <limits>

#include "console.h"

namespace inferdiag::cli {
namespace {

Ends EndsOf(std::array<int, 2> numbers) {
  fcntl(numbers[0], F_SETFL, O_NONBLOCK);
  return {Descriptor(numbers[0]), Descriptor(numbers[1])};
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Ends OpenPipe() {
  std::array<int, 2> numbers{};
  if (pipe2(numbers.data(), O_CLOEXEC) != 0) FailWithErrno("pipe");
  return EndsOf(numbers);
}

Ends OpenSocketPair() {
  std::array<int, 2> numbers{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, numbers.data()) != 0) FailWithErrno("socketpair");
  return EndsOf(numbers);
}

off_t LargestFile() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return static_cast<off_t>(std::min<rlim_t>(limit.rlim_cur, std::numeric_limits<off_t>::max()));
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = write(descriptor, bytes.data(), bytes.size());
    if (size >= 0) {
      bytes.remove_prefix(static_cast<size_t>(size));
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace inferdiag::cli
