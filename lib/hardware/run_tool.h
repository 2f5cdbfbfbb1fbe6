#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace inferdiag::core {

using Deadline = std::chrono::steady_clock::time_point;

struct ToolOutput {
  std::string text;  // Standard output and standard error together.
  bool timed_out = false;
};

// Runs a program by its path, without a shell. At the deadline, kills the program and its children. Throws if the
// program cannot be started.
ToolOutput RunTool(std::vector<std::string> command, Deadline deadline);

}  // namespace inferdiag::core
