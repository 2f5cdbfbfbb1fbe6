#pragma once

#include <cstdint>
#include <string>

namespace inferdiag::cli {

// Counts the kernel's OOM kills in this process's cgroup (version 1 or 2). The count is 0 if it cannot be read.
class OomCounter {
 public:
  // `root` is where the cgroup file systems are mounted.
  explicit OomCounter(const std::string& root);

  // Returns the number of kills since the last call, or since construction.
  std::int64_t TakeNew();

 private:
  std::string file_;
  std::int64_t seen_ = 0;
};

}  // namespace inferdiag::cli
