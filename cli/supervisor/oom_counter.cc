#include "supervisor/oom_counter.h"

#include <algorithm>
#include <fstream>
#include <optional>
#include <utility>
#include <vector>

namespace inferdiag::cli {
namespace {

std::optional<std::int64_t> KillsIn(const std::string& file) {
  std::ifstream lines(file);
  std::string name;
  for (std::int64_t count = 0; lines >> name >> count;) {
    if (name == "oom_kill") return count;
  }
  return std::nullopt;
}

}  // namespace

OomCounter::OomCounter(const std::string& root) {
  std::vector<std::string> files;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::")) files.push_back(root + group + "/memory.events");
    if (line.find(":memory:") != std::string::npos)
      files.push_back((root + "/memory").append(group).append("/memory.oom_control"));
  }
  // In a container, /proc may show the host's path for the cgroup, while the cgroup itself is mounted at the root.
  files.push_back(root + "/memory.events");
  files.push_back(root + "/memory/memory.oom_control");
  const auto found = std::ranges::find_if(files, [](const std::string& file) { return KillsIn(file).has_value(); });
  if (found != files.end()) file_ = *found;
  TakeNew();
}

std::int64_t OomCounter::TakeNew() {
  const std::int64_t before = std::exchange(seen_, std::max(seen_, KillsIn(file_).value_or(0)));
  return seen_ - before;
}

}  // namespace inferdiag::cli
