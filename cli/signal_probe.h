#pragma once

#include <sys/types.h>

#include "descriptor.h"

namespace inferdiag::cli {

// An idle child process that can report whether it also received a signal. The kernel does not say whether a signal was
// sent to one process or to its whole process group. If a probe in the same group received it too, it was sent to the
// group.
class SignalProbe {
 public:
  enum class Group { kOurs, kItsOwn };

  // If the child cannot be started, Answer() always returns false.
  explicit SignalProbe(Group group);
  SignalProbe(const SignalProbe&) = delete;
  SignalProbe& operator=(const SignalProbe&) = delete;
  ~SignalProbe();

  // Both are safe in a signal handler. An answer takes up to 50 ms, so ask every probe before waiting for any answer.
  void Ask(int signal) const;
  bool Answer() const;

 private:
  Descriptor socket_;
  pid_t pid_ = -1;
};

}  // namespace inferdiag::cli
