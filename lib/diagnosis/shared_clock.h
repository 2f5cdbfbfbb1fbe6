#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "diagnosis/suspect.h"

namespace inferdiag::core {

// More than clocks in any two zones differ by.
inline constexpr double kZonesApartSeconds = 27 * 3600;

// Sets the clocks of an incident against each other, by the lines that their processes passed together.
class SharedClock {
 public:
  SharedClock() = default;
  explicit SharedClock(std::span<const Scene* const> scenes);

  // How far the clock of a scene's process is ahead. Nothing if it has none, or there is no telling.
  std::optional<double> SkewOf(const Scene& scene, const Origin& origin) const;
  // From a moment that is the same for all.
  std::optional<double> SecondsOf(const Scene& scene, const Origin& origin, std::string_view time) const;

 private:
  std::map<const Clock*, double> skews_;
  std::string epoch_;
};

}  // namespace inferdiag::core
