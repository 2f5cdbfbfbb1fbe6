#include "signal_probe.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace inferdiag::cli {
namespace {

// timeout(1) signals its child first and the group a moment later.
constexpr timespec kSenderDelay{.tv_nsec = 50'000'000};
constexpr int kAnswerTimeoutMilliseconds = 1000;

// Runs in the child. All signals are blocked, so each one stays pending until the parent asks about it.
[[noreturn]] void Serve(int socket) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "signal-witness");  // The name that docs/supervisor.md tells users to expect in `ps`.
  for (const int target : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(target);
  for (char signal = 0; read(socket, &signal, 1) == 1;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, signal);
    const bool was_sent = sigtimedwait(&asked, nullptr, &kSenderDelay) == signal;
    send(socket, &was_sent, 1, MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

SignalProbe::SignalProbe(Group group) {
  Ends ends;
  try {
    ends = OpenSocketPair();
  } catch (const std::system_error&) {
    return;
  }
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  pid_ = fork();
  if (pid_ == 0) {
    ends.ours.Close();
    Serve(ends.theirs.get());
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (pid_ > 0 && group == Group::kItsOwn) setpgid(pid_, pid_);
  socket_ = std::move(ends.ours);
}

SignalProbe::~SignalProbe() {
  // If the child was already reaped, another process may have its pid by now.
  if (pid_ <= 0 || waitpid(pid_, nullptr, WNOHANG) != 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void SignalProbe::Ask(int signal) const {
  // Discard any late answer to an earlier question.
  for (char late = 0; recv(socket_.get(), &late, 1, 0) == 1;) {
  }
  const auto number = static_cast<char>(signal);
  send(socket_.get(), &number, 1, MSG_NOSIGNAL);
}

bool SignalProbe::Answer() const {
  pollfd answered{socket_.get(), POLLIN, 0};
  char was_sent = 0;
  return socket_ && poll(&answered, 1, kAnswerTimeoutMilliseconds) == 1 && recv(socket_.get(), &was_sent, 1, 0) == 1 &&
         was_sent != 0;
}

}  // namespace inferdiag::cli
