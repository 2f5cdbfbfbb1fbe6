#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core {

class Json;

// What whoever watches an engine knows, and its log does not say. inferdiag.h describes the fields.
struct OutsideEvidence {
  std::optional<int64_t> exit_status;
  std::optional<int64_t> exit_signal;
  std::optional<int64_t> stop_signal;
  int64_t oom_kills = 0;
  int64_t silent_seconds = 0;
  int64_t skipped_lines = 0;
  bool rotated = false;
  std::string host;     // The node that the source is from.
  std::string missing;  // Why it could not be read.

  // Whether it matters which lines came before it.
  bool HasPlaceInLog() const {
    return exit_status || exit_signal || stop_signal || oom_kills > 0 || skipped_lines > 0 || rotated;
  }
};

OutsideEvidence ReadOutsideEvidence(const Json& json);

// No line of a log can pass for evidence: a scan takes this off the start of its messages.
inline constexpr std::string_view kObserved = "observed: ";

// Rules know the evidence by these lines, which docs/rules.md lists. Silence has its own, since it passes.
std::vector<std::string> LinesOf(const OutsideEvidence& evidence);
std::string LineOfSilence(int64_t seconds);
// This one is only shown.
std::string LineOfMissingLogs(std::string_view node, std::string_view reason);

}  // namespace inferdiag::core
