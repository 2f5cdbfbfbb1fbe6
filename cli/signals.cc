#include "signals.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "console.h"

namespace inferdiag::cli::signals {
namespace {

// The stop signals of job control are left alone, since they reach the whole process group.
constexpr std::array kCaught = {SIGHUP,  SIGINT, SIGQUIT, SIGTERM,  SIGUSR1, SIGUSR2, SIGALRM,
                                SIGABRT, SIGPWR, SIGCONT, SIGWINCH, SIGPIPE, SIGCHLD};

std::array<int, 2> arrivals = {-1, -1};
std::atomic<pid_t> recipient = 0;
std::atomic<const GroupWatch*> group_watch = nullptr;

// A second Ctrl-C means more than the first, so the child must not get one from the sender and another from us.
bool ChildHasIt(pid_t child, int signal) {
  if (!group_watch.load()->WentToGroup(signal) || getpgid(child) != getpgrp()) return false;
  // timeout(1) sends one to this process and one to the group, and the second is now pending.
  sigset_t repeat;
  sigemptyset(&repeat);
  sigaddset(&repeat, signal);
  constexpr timespec kNoWait{};
  sigtimedwait(&repeat, nullptr, &kNoWait);
  return true;
}

void OnSignal(int signal, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  const pid_t child = recipient;
  const bool is_ours =
      signal == SIGCHLD || signal == SIGPIPE || signal == SIGWINCH || signal == SIGCONT || info->si_pid == getpid();
  if (child > 0 && !is_ours && !ChildHasIt(child, signal)) kill(child, signal);
  const auto number = static_cast<char>(signal);
  [[maybe_unused]] const ssize_t written = write(arrivals[1], &number, 1);
  errno = saved_errno;
}

bool Has(int signal, void (*handler)(int)) {
  struct sigaction current {};
  return sigaction(signal, nullptr, &current) == 0 && current.sa_handler == handler;
}

}  // namespace

int Catch() {
  if (pipe2(arrivals.data(), O_CLOEXEC | O_NONBLOCK) != 0) FailWithErrno("pipe");
  struct sigaction action {};
  action.sa_sigaction = OnSignal;
  sigfillset(&action.sa_mask);  // The witnesses take one question at a time.
  action.sa_flags = SA_SIGINFO | SA_NOCLDSTOP | SA_RESTART;
  for (const int signal : kCaught) {
    // What nohup ignores stays ignored in the child.
    if (signal == SIGCHLD || !Has(signal, SIG_IGN)) sigaction(signal, &action, nullptr);
  }
  return arrivals[0];
}

bool GroupWatch::WentToGroup(int signal) const {
  inside_.Ask(signal);
  outside_.Ask(signal);
  const bool reached_inside = inside_.Answer();
  return !outside_.Answer() && reached_inside;
}

void StopPassing() { recipient = 0; }

void PassTo(pid_t child, const GroupWatch& group) {
  group_watch = &group;
  recipient = child;
  // Those that came when there was nobody to pass them to.
  while (const int signal = Take()) {
    if (AsksToStop(signal)) kill(child, signal);
  }
}

int Take() {
  char number = 0;
  return read(arrivals[0], &number, 1) == 1 ? number : 0;
}

bool AsksToStop(int signal) { return signal == SIGTERM || signal == SIGINT || signal == SIGQUIT || signal == SIGHUP; }

Held::Held() {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : kCaught) sigaddset(&held, signal);
  sigprocmask(SIG_BLOCK, &held, &before_);
}

Held::~Held() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

void Held::Uncatch() const {
  for (const int signal : kCaught) {
    if (!Has(signal, SIG_IGN)) std::signal(signal, SIG_DFL);
  }
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

}  // namespace inferdiag::cli::signals
