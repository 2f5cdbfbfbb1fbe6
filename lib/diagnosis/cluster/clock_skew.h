#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "diagnosis/ranking/candidate.h"

namespace inferdiag::core {

// More than clocks in any two zones differ by.
inline constexpr double kZonesApartSeconds = 27 * 3600;

// Sets the clocks of an incident against each other, by the lines that their processes passed together.
class SharedClock {
 public:
  SharedClock() = default;
  explicit SharedClock(std::span<const RunContext* const> run_contexts);

  // How far the clock of a scene's process is ahead. Nothing if it has none, or there is no telling.
  std::optional<double> SkewOf(const RunContext& run_context, const ProcessId& process_id) const;
  // From a moment that is the same for all.
  std::optional<double> SecondsOf(const RunContext& run_context, const ProcessId& process_id,
                                  std::string_view time) const;

 private:
  std::map<const HostClock*, double> skews_;
  std::string epoch_;
};

}  // namespace inferdiag::core
