#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <utility>
#include <vector>

#include "commands.h"
#include "console.h"
#include "signals.h"
#include "supervisor/analyst.h"
#include "supervisor/child.h"
#include "supervisor/oom_counter.h"
#include "watch.h"

namespace inferdiag::cli {
namespace {

using namespace std::chrono_literals;
using Kind = Message::Kind;

constexpr int kSignalStatus = 128;
// How long the analyst is waited for, before the launch and after the end.
constexpr Clock::duration kPatience = 15s;
// After the child has ended, its workers' last words are waited for this long in all, and for one pause.
constexpr Clock::duration kLongestLinger = 2s;
constexpr Clock::duration kLingerPause = 300ms;

class Supervisor {
 public:
  explicit Supervisor(const Arguments& arguments) : arguments_(arguments), timer_(arguments.stall_seconds) {}

  int Run() {
    StartAnalyst();
    if (!WaitFor([&] { return checked_ || stop_signal_ != 0 || !analyst_.open(); },
                 kPatience + arguments_.preflight.probe_timeout)) {
      Say("inferdiag: preflight did not finish in time\n");
    }
    if (stop_signal_ != 0) return kSignalStatus + stop_signal_;
    if (refused_) return kExitFailureFound;

    if (analyst_.open()) setenv("INFERDIAG_SUPERVISED", "1", 1);
    child_ = StartChild(arguments_.preflight.command, group_watch_);
    timer_ = LookTimer(arguments_.stall_seconds);
    while (!status_) {
      const bool was_open = analyst_.open();
      Step(timer_.MillisecondsToWait());
      if (was_open && !analyst_.open()) Say("inferdiag: the diagnosis has stopped; the engine goes on\n");
      if (const std::optional<Look> look = status_ ? std::nullopt : timer_.TakeDue()) {
        analyst_.Send({Kind::kLook, look->quiet ? look->silent_seconds : -1});
      }
    }
    Linger();
    Conclude(*status_);
    return WIFSIGNALED(*status_) ? kSignalStatus + WTERMSIG(*status_) : WEXITSTATUS(*status_);
  }

 private:
  void StartAnalyst() try {
    Ends ends = OpenSocketPair();
    const signals::Held held;
    analyst_pid_ = fork();
    if (analyst_pid_ < 0) FailWithErrno("fork");
    if (analyst_pid_ == 0) {
      // The signals stay blocked here, so that it outlives one that is sent to the whole group.
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      ends.ours.Close();
      Channel supervisor(std::move(ends.theirs));
      Analyse(arguments_, supervisor);
      _exit(0);
    }
    analyst_ = Channel(std::move(ends.ours));
  } catch (const std::exception& error) {
    Say(std::string("inferdiag: no diagnosis: ") + error.what() + "\n");
  }

  template <typename Done>
  bool WaitFor(Done done, Clock::duration most) {
    constexpr int kStepMilliseconds = 50;
    for (const Clock::time_point end = Clock::now() + most; !done() && Clock::now() < end;) Step(kStepMilliseconds);
    return done();
  }

  void Step(int milliseconds) {
    const auto events = static_cast<short>(analyst_.has_unsent() ? POLLIN | POLLOUT : POLLIN);
    std::vector<pollfd> watched = {{arrivals_, POLLIN, 0}, {analyst_.descriptor(), events, 0}};
    for (const Stream& stream : child_.streams) watched.push_back({stream.from.get(), POLLIN, 0});
    poll(watched.data(), watched.size(), milliseconds);

    // The causes of the output come first, so that the analyst learns of them before it.
    TakeSignals();
    CountOomKills();
    for (Stream& stream : child_.streams) Relay(stream);
    analyst_.Flush();
    while (const std::optional<Message> message = analyst_.Receive()) Take(*message);
  }

  void TakeSignals() {
    while (const int signal = signals::Take()) {
      if ((signal == SIGWINCH || signal == SIGCONT) && child_.pid > 0 && !status_) {
        CopyWindowSize(child_);
        kill(child_.pid, SIGWINCH);
      }
      if (!signals::AsksToStop(signal)) continue;
      if (std::exchange(stop_signal_, signal) != signal && !status_) analyst_.Send({Kind::kStopAsked, signal});
    }
    // Not only on SIGCHLD, which the caller may have left blocked.
    Reap();
  }

  // Often enough to precede the errors that a kill leads to, but not for each piece of a flood.
  void CountOomKills() {
    if (!status_ && Clock::now() < next_oom_count_) return;
    next_oom_count_ = Clock::now() + 2ms;
    if (const std::int64_t kills = oom_counter_.TakeNew()) analyst_.Send({Kind::kOomKills, kills});
  }

  // As PID 1, this process is given every orphan.
  void Reap() {
    const signals::Held held;
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == analyst_pid_) analyst_pid_ = 0;
      if (ended != child_.pid || status_) continue;
      status_ = status;
      signals::StopPassing();
    }
  }

  // Says how many bytes there were.
  ssize_t Relay(Stream& stream) {
    const ssize_t size = stream.from ? read(stream.from.get(), buffer_.data(), buffer_.size()) : 0;
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
    if (size <= 0) {
      stream.from.Close();
      return 0;
    }
    const std::string_view bytes(buffer_.data(), static_cast<size_t>(size));
    // Closing our end tells the child what it would have learnt without us. A full disk is no reason to.
    if (!WriteAll(stream.to, bytes) && errno == EPIPE) stream.from.Close();
    if (stream.to == STDERR_FILENO) in_mid_line_ = !bytes.ends_with('\n');
    analyst_.Send({Kind::kOutput, &stream - child_.streams.data(), std::string(bytes)});
    timer_.NoteOutput();
    last_output_ = Clock::now();
    return size;
  }

  void Take(const Message& message) {
    if (message.kind == Kind::kPrint) return Say(message.text);
    if (message.kind == Kind::kEnded) {
      finished_ = true;
      return;
    }
    checked_ = true;
    refused_ = message.number == 1;
    setenv("INFERDIAG_PREFLIGHT_SHOWN", message.text.c_str(), 1);
  }

  void Say(const std::string& text) {
    WriteAll(STDERR_FILENO, std::exchange(in_mid_line_, false) ? '\n' + text : text);
  }

  void Linger() {
    // All that the child wrote is passed on, however slowly that is read. It cannot be more than a pipe holds.
    constexpr int kTerminalHolds = 1 << 17;
    for (Stream& stream : child_.streams) {
      ssize_t left = std::max(fcntl(stream.from.get(), F_GETPIPE_SZ), kTerminalHolds);
      for (ssize_t size = 0; left > 0 && (size = Relay(stream)) > 0;) left -= size;
    }
    last_output_ = Clock::now();
    const auto is_open = [](const Stream& stream) { return static_cast<bool>(stream.from); };
    WaitFor([&] { return std::ranges::none_of(child_.streams, is_open) || Clock::now() > last_output_ + kLingerPause; },
            kLongestLinger);
  }

  void Conclude(int status) {
    std::vector<Stream> held_by_others = std::exchange(child_.streams, {});

    analyst_.Send({Kind::kEnded, status});
    stop_signal_ = 0;
    // An analyst that is working through a burst is waited for as long as it gets on.
    for (std::int64_t sent = -1; std::exchange(sent, analyst_.sent_bytes()) < analyst_.sent_bytes();) {
      WaitFor([&] { return !analyst_.open() || stop_signal_ != 0; }, kPatience);
    }
    const bool finished = finished_;
    if (analyst_pid_ > 0) kill(analyst_pid_, SIGKILL);
    // One that is stuck on a dead file system does not die at once.
    WaitFor([&] { return analyst_pid_ <= 0; }, 1s);
    if (status != 0 && !finished) Say("inferdiag: the diagnosis did not finish\n");
    LeaveReader(std::move(held_by_others));
  }

  const Arguments& arguments_;
  int arrivals_ = signals::Catch();
  signals::GroupWatch group_watch_;
  OomCounter oom_counter_{arguments_.cgroup_root};
  LookTimer timer_;
  Channel analyst_{Descriptor()};
  pid_t analyst_pid_ = 0;
  Child child_{};
  std::optional<int> status_;
  int stop_signal_ = 0;
  bool checked_ = false;
  bool refused_ = false;
  bool finished_ = false;
  bool in_mid_line_ = false;
  Clock::time_point last_output_;
  Clock::time_point next_oom_count_;
  std::string buffer_ = std::string(size_t{1} << 16U, '\0');
};

}  // namespace

int Supervise(const Arguments& arguments) {
  if (arguments.preflight.command.empty()) throw std::invalid_argument("give the command after --");
  // A closed standard stream would have its number taken by one of our own descriptors.
  for (const int place : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(place, F_GETFD) < 0 && open("/dev/null", O_RDWR) != place) FailWithErrno("/dev/null");
  }
  return Supervisor(arguments).Run();
}

}  // namespace inferdiag::cli
