#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "descriptor.h"
#include "signals.h"

namespace inferdiag::cli {

// One of the child's outputs, and the descriptor that it is copied to.
struct Stream {
  Descriptor from;
  int to;
};

// The supervised program. It stays in this process's group and keeps its standard input, so that job control works.
struct Child {
  pid_t pid;
  // Only one stream if both outputs go to the same file, which keeps their order. A stream that goes to a terminal is a
  // pseudo-terminal.
  std::vector<Stream> streams;
};

// If the command cannot be run, the child prints why and exits with 126 or 127, as a shell does.
Child StartChild(std::vector<std::string> command, const signals::GroupSignalDetector& group);

void CopyWindowSize(const Child& child);

// For streams that a daemon still has open. Starts a process that keeps copying them until the daemon closes them.
void KeepCopyingInBackground(std::vector<Stream> streams);

}  // namespace inferdiag::cli
