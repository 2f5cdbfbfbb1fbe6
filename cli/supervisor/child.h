#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "descriptor.h"
#include "signals.h"

namespace inferdiag::cli {

// One of the child's outputs, and where it goes.
struct Stream {
  Descriptor from;
  int to;
};

// The supervised program. It stays in this process's group and keeps its standard input, so that job control works.
struct Child {
  pid_t pid;
  // One if both outputs go to the same place, which keeps their order. A terminal if the place is one.
  std::vector<Stream> streams;
};

// If it cannot be run, the child says so and exits with 126 or 127, as a shell's would.
Child StartChild(std::vector<std::string> command, const signals::GroupWatch& group);

void CopyWindowSize(const Child& child);

// For streams that a daemon still holds: leaves a process behind that passes them on until the daemon closes them.
void LeaveReader(std::vector<Stream> streams);

}  // namespace inferdiag::cli
