#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/lazy.h"
#include "hardware/device.h"
#include "hardware/device_names.h"

namespace inferdiag::core {

// One thing that a name may stand for.
struct Reading {
  const Architecture* architecture = nullptr;
  const Device* device = nullptr;  // Null for the name of an architecture.
  std::optional<int64_t> memory_mib;

  const std::string& name() const { return device == nullptr ? architecture->name : device->name; }
  bool operator==(const Reading&) const = default;
};

// Whether an architecture computes in a type, and who says so.
struct Nativeness {
  bool native;
  const Architecture::Types* statement;
};

// All that is known of hardware. Immutable.
class DeviceCatalog {
 public:
  // Throws if a device's architecture is not there.
  DeviceCatalog(std::vector<DataType> types, std::vector<Vendor> vendors, std::vector<Architecture> architectures,
                std::vector<Device> devices, std::vector<Probe> probes);
  // The index points into the lists.
  DeviceCatalog(const DeviceCatalog&) = delete;
  DeviceCatalog& operator=(const DeviceCatalog&) = delete;

  // Throws if a type that an architecture names is not there.
  void CheckTypes() const;

  // For a name as a tool prints it or a person types it; none if it is unknown. A known vendor narrows the readings,
  // and so does a known size, which they then have.
  std::vector<Reading> Resolve(std::string_view name, std::string_view vendor = {},
                               std::optional<int64_t> memory_mib = std::nullopt) const;
  std::vector<std::string> NearMatches(std::string_view name) const;

  // Both are null if there is none.
  const DataType* TypeNamed(std::string_view name) const;
  const Vendor* VendorNamed(std::string_view id) const;

  const std::vector<DataType>& types() const { return types_; }
  const std::vector<Vendor>& vendors() const { return vendors_; }
  const std::vector<Probe>& probes() const { return probes_; }

 private:
  struct Name {
    std::string key;
    Reading reading;
  };

  std::vector<Name> AllNames() const;
  // In the order of their keys.
  std::vector<const Name*> NamesWhere(absl::FunctionRef<bool(std::string_view key)> fits) const;
  std::vector<Reading> Named(std::string_view name) const;
  std::vector<Reading> Under(std::string_view key) const;
  std::vector<Reading> Beginning(std::string_view cut_name) const;

  std::vector<DataType> types_;
  std::vector<Vendor> vendors_;
  std::vector<Architecture> architectures_;
  std::vector<Device> devices_;
  std::vector<Probe> probes_;
  NameStripper stripper_;
  std::vector<const Architecture*> architecture_of_device_;
  // Unsorted, since one process seldom looks up enough names to earn that back.
  Lazy<std::vector<Name>> names_{std::function([this] { return AllNames(); })};
};

std::optional<Nativeness> NativenessOf(const DataType& type, const Architecture& architecture);

}  // namespace inferdiag::core
