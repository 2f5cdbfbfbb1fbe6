#pragma once

#include <sys/types.h>

#include "descriptor.h"

namespace inferdiag::cli {

// An idle child process that can say whether it was sent a signal too. The kernel does not tell a process whether a
// signal was for it alone or for its whole process group, and a witness in the group shows the difference.
class SignalWitness {
 public:
  enum class Group { kOurs, kItsOwn };

  // If no process can be started, the witness always answers no.
  explicit SignalWitness(Group group);
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  // Both are safe in a signal handler. An answer takes up to 50 ms, so several witnesses are best asked first.
  void Ask(int signal) const;
  bool Answer() const;

 private:
  Descriptor socket_;
  pid_t pid_ = -1;
};

}  // namespace inferdiag::cli
