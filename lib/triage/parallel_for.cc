#include "triage/parallel_for.h"

#include <absl/cleanup/cleanup.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <future>
#include <system_error>
#include <thread>
#include <vector>

namespace inferdiag::core {
namespace {

constexpr std::chrono::milliseconds kWaitInterval{100};

std::vector<std::future<void>> StartThreads(size_t size, absl::FunctionRef<void(size_t)> work) {
  // A new thread inherits the signal mask, so the host program's signal handlers never run on our threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const absl::Cleanup unblock = [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); };

  std::vector<std::future<void>> others;
  others.reserve(size);
  for (size_t index = 1; index < size; ++index) {
    try {
      others.push_back(std::async(std::launch::async, work, index));
    } catch (const std::system_error&) {  // For example, a container limits the number of threads.
      break;
    }
  }
  return others;
}

}  // namespace

size_t UsableCores() {
  cpu_set_t cores;
  // The call fails on a machine with more cores than the set holds.
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::max(std::thread::hardware_concurrency(), 1U);
  return static_cast<size_t>(CPU_COUNT(&cores));
}

void ParallelFor(size_t size, absl::FunctionRef<void(size_t)> work, absl::FunctionRef<void()> wait) {
  std::vector<std::future<void>> others = StartThreads(size, work);
  work(0);
  for (std::future<void>& other : others) {
    while (other.wait_for(kWaitInterval) != std::future_status::ready) wait();
    other.get();
  }
}

}  // namespace inferdiag::core
