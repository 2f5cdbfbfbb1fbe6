#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/lazy_list.h"
#include "hardware/device.h"
#include "hardware/device_names.h"

namespace inferdiag::core {

// One device, in one memory size, that a name may mean.
struct DeviceMatch {
  const Architecture* architecture = nullptr;
  const Device* device = nullptr;  // Null if the name is an architecture, such as sm_89.
  std::optional<int64_t> memory_mib;

  const std::string& name() const { return device == nullptr ? architecture->name : device->name; }
  bool operator==(const DeviceMatch&) const = default;
};

// Whether an architecture has instructions for a data type, and the entry that says so.
struct NativeSupport {
  bool native;
  const Architecture::Types* source;
};

// The known vendors, architectures, devices and data types. Immutable.
class DeviceCatalog {
 public:
  struct Entries {
    std::vector<DataType> types;
    std::vector<Vendor> vendors;
    std::vector<Architecture> architectures;
    NamedLazyList<Device> devices;
    Lazy<std::vector<Probe>> probes;
  };

  explicit DeviceCatalog(Entries entries) : entries_(std::move(entries)), normalizer_(entries_.vendors) {}
  // Some members point into others.
  DeviceCatalog(const DeviceCatalog&) = delete;
  DeviceCatalog& operator=(const DeviceCatalog&) = delete;

  // Throws if a device refers to an unknown architecture, or an architecture to an unknown data type.
  void CheckReferences() const;

  // Finds the devices that a name may mean. The name may come from a tool or from a person:
  //
  //   NVIDIA A100-SXM4-80GB   one match
  //   A100                    a match for each model and memory size
  //   NVIDIA GeForce RTX 4... every model that starts with 4, because nvidia-smi cuts long names
  //   Foo 9000                no match
  //
  // `vendor` and `memory_mib` narrow the matches. If `memory_mib` is given, every match gets that size.
  std::vector<DeviceMatch> Resolve(std::string_view name, std::string_view vendor = {},
                                   std::optional<int64_t> memory_mib = std::nullopt) const;
  // Up to five known names to suggest for an unknown name.
  std::vector<std::string> SimilarNames(std::string_view name) const;

  // These return null for an unknown name.
  const DataType* FindType(std::string_view name) const;
  const Vendor* FindVendor(std::string_view id) const;

  const std::vector<DataType>& types() const { return entries_.types; }
  const std::vector<Vendor>& vendors() const { return entries_.vendors; }
  const std::vector<Probe>& probes() const { return *entries_.probes; }

 private:
  struct Name {
    std::string key;
    const Architecture* architecture;  // Null if this is the name of a device.
    size_t device;
  };

  const Architecture& ArchitectureOf(const Device& device) const;
  DeviceMatch MatchOf(const Name& name) const;
  template <typename Filter>
  std::vector<Name> NormalizeNames(Filter is_wanted) const;
  // Sorted by key.
  std::vector<const Name*> NamesWhere(absl::FunctionRef<bool(std::string_view key)> fits) const;
  std::vector<DeviceMatch> FindByName(std::string_view name) const;
  std::vector<DeviceMatch> FindByKey(std::string_view key) const;
  std::vector<DeviceMatch> FindByPrefix(std::string_view prefix) const;

  Entries entries_;
  DeviceNameNormalizer normalizer_;
  // Needed only for a name that is unknown or cut short. Other look-ups normalize just the few names that may match.
  Once<std::vector<Name>> all_names_;
};

// Nothing if no source says whether the architecture supports the type.
std::optional<NativeSupport> NativeSupportOf(const DataType& type, const Architecture& architecture);

}  // namespace inferdiag::core
