#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hardware/device.h"

namespace inferdiag::core {

// Tools and people write the name of one device in many ways. Normalizing reduces a name to a key for look-up:
//
//   name                        key        short_key   vendor   memory_gib
//   NVIDIA GeForce RTX 4090 D   4090d      4090d       nvidia
//   rtx4090d                    4090d      4090d       nvidia
//   NVIDIA A100-SXM4-80GB       a100sxm4   a100        nvidia   80
struct NormalizedName {
  std::string key;        // In lower case, without separators, the vendor's words or the memory size.
  std::string short_key;  // Also without suffixes, such as the form factor.
  std::string vendor;     // Empty unless the name has one of a vendor's words.
  std::optional<int64_t> memory_gib;
};

class DeviceNameNormalizer {
 public:
  explicit DeviceNameNormalizer(const std::vector<Vendor>& vendors);

  NormalizedName Normalize(std::string_view name) const;

 private:
  struct VendorWord {
    std::string word;
    std::string vendor;
  };

  std::vector<VendorWord> vendor_words_;  // The longest first.
  std::vector<std::string> suffixes_;
};

// A quick test that rules out most names. Normalizing only drops bytes and lowers their case, so a name can have this
// key only if the bytes of the key appear in the name, in order.
bool MayHaveKey(std::string_view name, std::string_view key);

}  // namespace inferdiag::core
