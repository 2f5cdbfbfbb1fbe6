#include "supervisor/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "console.h"
#include "signals.h"

namespace inferdiag::cli {
namespace {

bool AreSamePlace(int one, int other) {
  struct stat first {};
  struct stat second {};
  return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// Programs draw progress bars only on a terminal. Where none can be had, a pipe still carries the bytes.
Ends OpenStreamTo(int place) {
  termios modes{};
  if (tcgetattr(place, &modes) != 0) return OpenPipe();
  Ends ends{Descriptor(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK))};
  if (ends.ours && grantpt(ends.ours.get()) == 0 && unlockpt(ends.ours.get()) == 0) {
    ends.theirs = Descriptor(open(ptsname(ends.ours.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  }
  // The real terminal turns line feeds into line ends; this one must not do so too.
  modes.c_oflag &= ~static_cast<tcflag_t>(OPOST);
  return ends.theirs && tcsetattr(ends.theirs.get(), TCSANOW, &modes) == 0 ? std::move(ends) : OpenPipe();
}

[[noreturn]] void Become(std::vector<std::string>& command, pid_t supervisor, int output, int errors) {
  constexpr int kCannotRun = 126;
  constexpr int kNotFound = 127;
  // Were the supervisor killed outright, the engine would hold its devices with nobody reading its output.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != supervisor) raise(SIGTERM);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  const int code = errno;
  const std::string cause = code == ENOENT ? "command not found" : std::generic_category().message(code);
  WriteAll(STDERR_FILENO, "inferdiag run: " + MaskSecrets(command.front()) + ": " + cause + "\n");
  _exit(code == ENOENT ? kNotFound : kCannotRun);
}

}  // namespace

Child StartChild(std::vector<std::string> command, const signals::GroupWatch& group) {
  Child child{};
  std::vector<Descriptor> theirs;
  for (const int place : {STDERR_FILENO, STDOUT_FILENO}) {
    if (place == STDOUT_FILENO && AreSamePlace(STDOUT_FILENO, STDERR_FILENO)) break;
    Ends ends = OpenStreamTo(place);
    child.streams.push_back({std::move(ends.ours), place});
    theirs.push_back(std::move(ends.theirs));
  }
  CopyWindowSize(child);

  const pid_t supervisor = getpid();
  const signals::Held held;
  child.pid = fork();
  if (child.pid < 0) FailWithErrno("fork");
  if (child.pid == 0) {
    held.Uncatch();
    Become(command, supervisor, theirs.back().get(), theirs.front().get());
  }
  signals::PassTo(child.pid, group);
  return child;
}

void CopyWindowSize(const Child& child) {
  for (const Stream& stream : child.streams) {
    if (winsize size{}; ioctl(stream.to, TIOCGWINSZ, &size) == 0) ioctl(stream.from.get(), TIOCSWINSZ, &size);
  }
}

void LeaveReader(std::vector<Stream> streams) {
  std::erase_if(streams, [](const Stream& stream) { return !stream.from; });
  if (streams.empty() || fork() != 0) return;
  std::array<char, 4096> buffer{};
  while (!streams.empty()) {
    // Whoever reads a pipe waits for its last writer, so only what the daemon can still reach stays open.
    for (const int place : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      if (std::ranges::count(streams, place, &Stream::to) == 0) close(place);
    }
    std::array<pollfd, 2> watched{{{streams.front().from.get(), POLLIN, 0}, {streams.back().from.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), -1);
    std::erase_if(streams, [&](const Stream& stream) {
      const ssize_t size = read(stream.from.get(), buffer.data(), buffer.size());
      if (size <= 0) return size == 0 || errno != EAGAIN;
      return !WriteAll(stream.to, {buffer.data(), static_cast<size_t>(size)}) && errno == EPIPE;
    });
  }
  _exit(0);
}

}  // namespace inferdiag::cli
