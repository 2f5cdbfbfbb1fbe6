#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "hardware/device.h"

namespace inferdiag::core {

// A device's name without what differs between the ways of writing it.
struct BareName {
  std::string key;
  std::string short_key;  // Also without the form factor and the like.
  std::string vendor;     // If a word names one.
  std::optional<int64_t> memory_gib;
};

class NameStripper {
 public:
  explicit NameStripper(const std::vector<Vendor>& vendors);

  BareName Strip(std::string_view name) const;
  std::string KeyOf(std::string_view name) const;

 private:
  struct VendorWord {
    std::string word;
    std::string vendor;
  };

  // Calls `take` with each word, less the vendors' words. Returns the vendor that the first of those names.
  template <typename Take>
  std::string_view ForEachWord(std::string_view name, Take take) const;

  std::array<std::vector<VendorWord>, 256> by_initial_;  // The longest first.
  std::vector<std::string> suffixes_;
};

}  // namespace inferdiag::core
