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

bool AreSameFile(int one, int other) {
  struct stat first {};
  struct stat second {};
  return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// Uses a pseudo-terminal if `target` is a terminal, because programs draw progress bars only there. Otherwise, or if
// none is available, uses a pipe.
Ends OpenStreamTo(int target) {
  termios modes{};
  if (tcgetattr(target, &modes) != 0) return OpenPipe();
  Ends ends{Descriptor(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK))};
  if (ends.ours && grantpt(ends.ours.get()) == 0 && unlockpt(ends.ours.get()) == 0) {
    ends.theirs = Descriptor(open(ptsname(ends.ours.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  }
  // The real terminal converts LF to CR LF, so this one must not do it as well.
  modes.c_oflag &= ~static_cast<tcflag_t>(OPOST);
  return ends.theirs && tcsetattr(ends.theirs.get(), TCSANOW, &modes) == 0 ? std::move(ends) : OpenPipe();
}

[[noreturn]] void ExecCommand(std::vector<std::string>& command, pid_t supervisor, int output, int errors) {
  constexpr int kCannotRun = 126;
  constexpr int kNotFound = 127;
  // If the supervisor is killed, stop the engine too. It would otherwise hold its devices with nobody reading its
  // output.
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

Child StartChild(std::vector<std::string> command, const signals::GroupSignalDetector& group) {
  Child child{};
  std::vector<Descriptor> theirs;
  for (const int target : {STDERR_FILENO, STDOUT_FILENO}) {
    if (target == STDOUT_FILENO && AreSameFile(STDOUT_FILENO, STDERR_FILENO)) break;
    Ends ends = OpenStreamTo(target);
    child.streams.push_back({std::move(ends.ours), target});
    theirs.push_back(std::move(ends.theirs));
  }
  CopyWindowSize(child);

  const pid_t supervisor = getpid();
  const signals::Blocked blocked;
  child.pid = fork();
  if (child.pid < 0) FailWithErrno("fork");
  if (child.pid == 0) {
    blocked.Restore();
    ExecCommand(command, supervisor, theirs.back().get(), theirs.front().get());
  }
  signals::ForwardTo(child.pid, group);
  return child;
}

void CopyWindowSize(const Child& child) {
  for (const Stream& stream : child.streams) {
    if (winsize size{}; ioctl(stream.to, TIOCGWINSZ, &size) == 0) ioctl(stream.from.get(), TIOCSWINSZ, &size);
  }
}

void KeepCopyingInBackground(std::vector<Stream> streams) {
  std::erase_if(streams, [](const Stream& stream) { return !stream.from; });
  if (streams.empty() || fork() != 0) return;
  std::array<char, 4096> buffer{};
  while (!streams.empty()) {
    // A pipe's reader waits until every writer has closed it, so close the outputs that the daemon no longer uses.
    for (const int target : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      if (std::ranges::count(streams, target, &Stream::to) == 0) close(target);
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
