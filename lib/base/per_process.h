#pragma once

#include <unistd.h>

#include <atomic>
#include <memory>

namespace inferdiag::core {

// The process that last entered the library.
inline std::atomic<pid_t> entered_process = 0;

// Every call into the library begins with this. So no fork handler has to be installed in the host.
inline void NoticeFork() {
  const pid_t now = getpid();
  if (entered_process.load(std::memory_order_relaxed) != now) entered_process.store(now, std::memory_order_relaxed);
}

// Like Once, for a value that has locks inside. A forked child makes a new value and never touches its parent's,
// because a thread that does not exist in the child may hold those locks.
template <typename T>
class PerProcess {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() {
    if (Peek() != nullptr) delete held_.load();
  }

  const T* Peek() const {
    const Held* held = held_.load(std::memory_order_acquire);
    return IsOurs(held) ? &held->value : nullptr;
  }

  template <typename Make>
  const T& Get(const Make& make) const {
    const Held* held = held_.load(std::memory_order_acquire);
    if (IsOurs(held)) return held->value;
    std::unique_ptr<const Held> made(new Held{entered_process.load(std::memory_order_relaxed), make()});
    return held_.compare_exchange_strong(held, made.get(), std::memory_order_acq_rel) ? made.release()->value
                                                                                      : held->value;
  }

 private:
  struct Held {
    pid_t process;
    T value;
  };

  static bool IsOurs(const Held* held) {
    return held != nullptr && held->process == entered_process.load(std::memory_order_relaxed);
  }

  mutable std::atomic<const Held*> held_ = nullptr;
};

}  // namespace inferdiag::core
