#include "hardware/device_catalog.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <unordered_map>

#include "base/error.h"
#include "base/formatted.h"
#include "base/limits.h"
#include "base/lists.h"

namespace inferdiag::core {
namespace {

constexpr std::string_view kCutMark = "...";

[[noreturn]] void FailOnId(std::string_view place, std::string_view id) {
  throw Error(Error::Kind::kBadRules, Formatted("%s: nothing has the id \"%s\"", place, id));
}

// Keeps the readings that fit, if any does. Says whether any did.
template <typename Fits>
bool Narrow(std::vector<Reading>& readings, Fits fits) {
  if (std::ranges::none_of(readings, fits)) return false;
  std::erase_if(readings, [&](const Reading& reading) { return !fits(reading); });
  return true;
}

// Tools print less than the size on the box, by what the driver and ECC take.
bool IsAbout(const Reading& reading, int64_t memory_mib) {
  return reading.memory_mib && std::abs(*reading.memory_mib - memory_mib) * 7 <= memory_mib;
}

std::vector<Reading> InEachSize(const std::vector<Reading>& readings) {
  std::vector<Reading> sized;
  for (const Reading& reading : readings) {
    if (reading.device == nullptr || reading.device->memory_mib.empty()) {
      // The devices of its architecture say more than the architecture does.
      const auto says_more = [&](const Reading& other) {
        return reading.device == nullptr && other.device != nullptr && other.architecture == reading.architecture;
      };
      if (std::ranges::none_of(readings, says_more)) AddOnce(reading, sized);
      continue;
    }
    for (const int64_t size : reading.device->memory_mib) AddOnce({reading.architecture, reading.device, size}, sized);
  }
  return sized;
}

// As a set, in which some bytes share a bit.
uint64_t BytesIn(std::string_view text) {
  uint64_t bytes = 0;
  for (const char byte : text) bytes |= uint64_t{1} << (static_cast<unsigned char>(byte) % 61U);
  return bytes;
}

std::optional<Nativeness> StatedOf(std::string_view type, const Architecture& architecture) {
  for (const Architecture::Types& statement : *architecture.types) {
    if (std::ranges::count(statement.native, type) > 0) return {{true, &statement}};
    if (std::ranges::count(statement.absent, type) > 0) return {{false, &statement}};
  }
  return std::nullopt;
}

}  // namespace

DeviceCatalog::DeviceCatalog(std::vector<DataType> types, std::vector<Vendor> vendors,
                             std::vector<Architecture> architectures, std::vector<Device> devices,
                             std::vector<Probe> probes)
    : types_(std::move(types)),
      vendors_(std::move(vendors)),
      architectures_(std::move(architectures)),
      devices_(std::move(devices)),
      probes_(std::move(probes)),
      stripper_(vendors_) {
  std::unordered_map<std::string_view, const Architecture*> by_id;
  for (const Architecture& architecture : architectures_) by_id.emplace(architecture.id, &architecture);
  for (const Device& device : devices_) {
    const auto architecture = by_id.find(device.architecture);
    if (architecture == by_id.end()) FailOnId("devices[" + device.id + "]", device.architecture);
    architecture_of_device_.push_back(architecture->second);
  }
}

void DeviceCatalog::CheckTypes() const {
  for (const Architecture& architecture : architectures_) {
    for (const Architecture::Types& statement : *architecture.types) {
      for (const std::vector<std::string>* list : {&statement.native, &statement.absent}) {
        for (const std::string& type : *list) {
          if (std::ranges::count(types_, type, &DataType::id) == 0)
            FailOnId("architectures[" + architecture.id + "]", type);
        }
      }
    }
  }
}

std::vector<DeviceCatalog::Name> DeviceCatalog::AllNames() const {
  constexpr size_t kUsualNames = 4;
  std::vector<Name> names;
  names.reserve(kUsualNames * (architectures_.size() + devices_.size()));
  const auto add = [&](const auto& entry, const Reading& reading) {
    names.push_back({stripper_.KeyOf(entry.name), reading});
    for (const std::string& alias : entry.aliases) names.push_back({stripper_.KeyOf(alias), reading});
  };
  for (const Architecture& architecture : architectures_) add(architecture, {&architecture});
  for (size_t at = 0; at < devices_.size(); ++at) add(devices_[at], {architecture_of_device_[at], &devices_[at]});
  return names;
}

std::vector<const DeviceCatalog::Name*> DeviceCatalog::NamesWhere(
    absl::FunctionRef<bool(std::string_view)> fits) const {
  std::vector<const Name*> found;
  for (const Name& name : *names_) {
    if (fits(name.key)) found.push_back(&name);
  }
  std::ranges::stable_sort(found, {}, &Name::key);
  return found;
}

std::vector<Reading> DeviceCatalog::Under(std::string_view key) const {
  if (key.empty()) return {};
  std::vector<Reading> readings;
  for (const Name& name : *names_) {
    if (name.key.size() == key.size() && name.key.back() == key.back() && name.key == key)
      readings.push_back(name.reading);
  }
  return readings;
}

// The cut may be inside the model's name, or inside a word that would have been dropped.
std::vector<Reading> DeviceCatalog::Beginning(std::string_view cut_name) const {
  const std::string key = stripper_.Strip(cut_name).key;
  std::vector<Reading> readings;
  const bool whole_words = cut_name.ends_with(' ') || stripper_.Strip(cut_name).memory_gib;
  for (const Name* name : NamesWhere([&](std::string_view known) { return !key.empty() && known.starts_with(key); })) {
    // "A10 ..." is no A100.
    const bool longer_number = name->key.size() > key.size() && ParseInteger(name->key.substr(key.size(), 1));
    if (!whole_words || !longer_number) readings.push_back(name->reading);
  }
  const size_t last_word = Trim(cut_name).find_last_of(" -");
  if (!readings.empty() || last_word == std::string_view::npos) return readings;
  return Beginning(std::string(Trim(cut_name).substr(0, last_word)) + ' ');
}

std::vector<Reading> DeviceCatalog::Named(std::string_view name) const {
  if (name.ends_with(kCutMark)) return Beginning(name.substr(0, name.size() - kCutMark.size()));
  const BareName bare = stripper_.Strip(name);
  std::vector<Reading> readings = Under(bare.key);
  if (readings.empty()) readings = Under(bare.short_key);
  if (!readings.empty()) return readings;

  // The PCI database writes "Navi 22 [Radeon RX 6700/6700 XT]", ROCm "gfx90a:xnack-", and people "K100_AI (gfx928)".
  const size_t open = name.find_first_of("[(:");
  if (open == std::string_view::npos) return {};
  readings = Named(name.substr(0, open));
  const std::string_view inside = name.substr(open + 1, name.find_first_of("[()]:", open + 1) - open - 1);
  if (!readings.empty()) return readings;
  for (const std::string_view alternative : Split(inside, '/')) {
    for (const Reading& reading : Named(alternative)) readings.push_back(reading);
  }
  return readings;
}

std::vector<Reading> DeviceCatalog::Resolve(std::string_view name, std::string_view vendor,
                                            std::optional<int64_t> memory_mib) const {
  name = Trim(Head(name, limits::kValueBytes));
  std::vector<Reading> readings = InEachSize(Named(name));
  const BareName bare = stripper_.Strip(name);
  if (vendor.empty()) vendor = bare.vendor;
  std::erase_if(readings, [&](const Reading& it) { return !vendor.empty() && it.architecture->vendor != vendor; });

  if (bare.memory_gib && !readings.empty()) {
    // A name gives the size of the whole card.
    const auto of_chip = [&](const Reading& it) {
      return *bare.memory_gib * 1024 / (it.device == nullptr ? 1 : it.device->chips);
    };
    // The 480 GB of a GH200 are its processor's. Any other size that fits nothing is a refitted card's.
    const auto is_named_so = [&](const Reading& it) {
      const auto has_size = [&](const std::string& alias) {
        return stripper_.Strip(alias).memory_gib == bare.memory_gib;
      };
      return it.device != nullptr && std::ranges::any_of(it.device->aliases, has_size);
    };
    if (!Narrow(readings, [&](const Reading& it) { return IsAbout(it, of_chip(it)); }) &&
        !Narrow(readings, is_named_so)) {
      memory_mib = memory_mib.value_or(of_chip(readings.front()));
    }
  }
  if (!memory_mib) return readings;
  Narrow(readings, [&](const Reading& it) { return IsAbout(it, *memory_mib); });
  std::vector<Reading> sized;
  for (const Reading& reading : readings) AddOnce({reading.architecture, reading.device, memory_mib}, sized);
  return sized;
}

std::vector<std::string> DeviceCatalog::NearMatches(std::string_view name) const {
  constexpr size_t kMost = 5;
  const std::string key = stripper_.Strip(Head(name, limits::kValueBytes)).short_key;
  const uint64_t bytes_of_key = BytesIn(key);
  const auto is_near = [&](std::string_view known) {
    if (known.size() > 2 && key.size() > 2 && (key.starts_with(known) || known.starts_with(key))) return true;
    // Each byte that is over or lacking takes an edit, which rules most names out more cheaply.
    const size_t most = key.size() / 3;
    return std::max(key.size(), known.size()) - std::min(key.size(), known.size()) <= most &&
           static_cast<size_t>(std::popcount(bytes_of_key & ~BytesIn(known))) <= most &&
           EditDistance(key, known) <= most;
  };
  std::multimap<size_t, std::string> by_distance;
  for (const Name* near : NamesWhere(is_near)) by_distance.emplace(EditDistance(key, near->key), near->reading.name());
  std::vector<std::string> names;
  for (const auto& [distance, near] : by_distance) {
    if (names.size() < kMost) AddOnce(near, names);
  }
  return names;
}

const DataType* DeviceCatalog::TypeNamed(std::string_view name) const {
  const std::string lower = Lower(name);
  const auto found = std::ranges::find_if(
      types_, [&](const DataType& type) { return type.id == lower || std::ranges::count(type.aliases, lower) > 0; });
  return found == types_.end() ? nullptr : &*found;
}

const Vendor* DeviceCatalog::VendorNamed(std::string_view id) const {
  const auto found = std::ranges::find(vendors_, id, &Vendor::id);
  return found == vendors_.end() ? nullptr : &*found;
}

std::optional<Nativeness> NativenessOf(const DataType& type, const Architecture& architecture) {
  if (const std::optional<Nativeness> stated = StatedOf(type.id, architecture)) return stated;
  // A chip without fp8 has no fp8_e4m3.
  if (const size_t cut = type.id.find('_'); cut != std::string::npos) {
    const std::optional<Nativeness> family = StatedOf(type.id.substr(0, cut), architecture);
    if (family && !family->native) return family;
  }
  std::optional<Nativeness> lacking;
  bool all_stated = true;
  for (const std::string& variant : type.variants) {
    lacking = StatedOf(variant, architecture);
    if (lacking && lacking->native) return lacking;
    all_stated = all_stated && lacking;
  }
  return all_stated ? lacking : std::nullopt;
}

}  // namespace inferdiag::core
