#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace inferdiag::core {

// Which process printed something, as far as the log says.
struct ProcessId {
  std::string host;
  std::string container;
  std::string process;
  std::optional<int64_t> pid;
  std::optional<int64_t> rank;
  std::optional<int64_t> device;

  // Sets the field that a capture is named after. Other names are ignored.
  void Set(std::string_view name, std::string_view value);
  // Fills each field that is unknown here from `other`.
  void CompleteFrom(const ProcessId& other);

  // The name and pid together, such as "Worker_TP1 pid=4242". Empty if neither is known.
  std::string ProcessLabel() const;
  // Equal for two lines of one process; empty if nothing is known.
  std::string Identity() const;
  uint64_t HashOfIdentity() const;
};

}  // namespace inferdiag::core
