#include "hardware/run_tool.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/error.h"
#include "base/limits.h"

namespace inferdiag::core {
namespace {

[[noreturn]] void Fail(int code) { throw Error(Error::Kind::kIo, std::generic_category().message(code)); }

// This avoids fork(), which would run the host's fork handlers and copy its page tables. The host may hold a whole
// model.
pid_t Spawn(std::vector<std::string>& command, int output) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int failure = posix_spawn(&child, arguments.front(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) Fail(failure);
  return child;
}

// A tool that is stuck in a broken driver cannot be killed, so wait only briefly.
void KillAndReap(pid_t child) {
  constexpr int kMostMilliseconds = 200;
  if (waitpid(child, nullptr, WNOHANG) != 0) return;
  kill(-child, SIGKILL);
  for (int waited = 0; waited < kMostMilliseconds && waitpid(child, nullptr, WNOHANG) == 0; ++waited) poll({}, 0, 1);
}

}  // namespace

ToolOutput RunTool(std::vector<std::string> command, Deadline deadline) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) Fail(errno);
  const absl::Cleanup close_read_end = [&] { close(ends[0]); };
  absl::Cleanup close_write_end = [&] { close(ends[1]); };
  const pid_t child = Spawn(command, ends[1]);
  const absl::Cleanup reap = [&] { KillAndReap(child); };
  std::move(close_write_end).Invoke();

  ToolOutput output;
  std::array<char, 4 * limits::kKiB> buffer{};
  for (;;) {
    if (output.text.size() > limits::kProbeBytes) {
      throw Error(Error::Kind::kBadInput,
                  absl::StrFormat("printed more than the limit of %d bytes", limits::kProbeBytes));
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()).count();
    pollfd readable{ends[0], POLLIN, 0};
    const int ready = left > 0 ? poll(&readable, 1, static_cast<int>(left)) : 0;
    output.timed_out = ready == 0;
    const ssize_t size = ready > 0 ? read(ends[0], buffer.data(), buffer.size()) : ready;
    if (size == 0 || (size < 0 && errno != EINTR)) break;
    if (size > 0) output.text.append(buffer.data(), static_cast<size_t>(size));
  }
  return output;
}

}  // namespace inferdiag::core
