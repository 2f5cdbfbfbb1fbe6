#pragma once

#include <sys/types.h>

#include <csignal>
#include "signal_witness.h"

// A process has one set of handlers, so these are no object.
namespace inferdiag::cli::signals {

// Catches SIGCHLD, and every signal that is meant for a server and was not ignored already. Returns a descriptor that
// becomes readable when one has come.
int Catch();

// Tells a signal that was sent to this process's whole group, which the child has had already.
class GroupWatch {
 public:
  // Call it once for each signal that comes. Safe in a handler.
  bool WentToGroup(int signal) const;

 private:
  SignalWitness inside_{SignalWitness::Group::kOurs};
  // A command such as pkill picks processes by name. It reaches this witness too, and may have missed the child.
  SignalWitness outside_{SignalWitness::Group::kItsOwn};
};

// From now on they are passed to `child` at once, even while this process is stuck in a write. Call both while they are
// held.
void PassTo(pid_t child, const GroupWatch& group);
void StopPassing();

// The next that has come, or zero.
int Take();

bool AsksToStop(int signal);

// Blocks them for as long as it lives, so that none falls between a fork and what follows it.
class Held {
 public:
  Held();
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held();

  // In a child that is about to run a program: leaves them as this process found them.
  void Uncatch() const;

 private:
  sigset_t before_{};
};

}  // namespace inferdiag::cli::signals
