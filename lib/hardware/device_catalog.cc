#include "hardware/device_catalog.h"

#include <absl/strings/str_format.h>
#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/error.h"
#include "base/limits.h"
#include "base/lists.h"

namespace inferdiag::core {
namespace {

constexpr std::string_view kEllipsis = "...";

[[noreturn]] void FailOnId(std::string_view place, std::string_view id) {
  throw Error(Error::Kind::kBadRules, absl::StrFormat("%s: nothing has the id \"%s\"", place, id));
}

// If any match fits, drops the others and returns true.
template <typename Fits>
bool KeepIfAny(std::vector<DeviceMatch>& matches, Fits fits) {
  if (std::ranges::none_of(matches, fits)) return false;
  std::erase_if(matches, [&](const DeviceMatch& match) { return !fits(match); });
  return true;
}

// Tools print less than the advertised size, because the driver and ECC reserve some memory. So allow one seventh.
bool HasSizeNear(const DeviceMatch& match, int64_t memory_mib) {
  return match.memory_mib && std::abs(*match.memory_mib - memory_mib) * 7 <= memory_mib;
}

std::vector<DeviceMatch> OnePerMemorySize(const std::vector<DeviceMatch>& matches) {
  std::vector<DeviceMatch> sized;
  for (const DeviceMatch& match : matches) {
    if (match.device == nullptr || match.device->memory_mib.empty()) {
      // Leave out an architecture if one of its devices matched too.
      const auto is_more_specific = [&](const DeviceMatch& other) {
        return match.device == nullptr && other.device != nullptr && other.architecture == match.architecture;
      };
      if (std::ranges::none_of(matches, is_more_specific)) AddOnce(match, sized);
      continue;
    }
    for (const int64_t size : match.device->memory_mib) AddOnce({match.architecture, match.device, size}, sized);
  }
  return sized;
}

std::optional<NativeSupport> StatedSupport(std::string_view type, const Architecture& architecture) {
  for (const Architecture::Types& source : *architecture.types) {
    if (std::ranges::count(source.native, type) > 0) return {{true, &source}};
    if (std::ranges::count(source.absent, type) > 0) return {{false, &source}};
  }
  return std::nullopt;
}

}  // namespace

const Architecture& DeviceCatalog::ArchitectureOf(const Device& device) const {
  const auto found = std::ranges::find(entries_.architectures, device.architecture, &Architecture::id);
  if (found == entries_.architectures.end()) FailOnId("devices[" + device.id + "]", device.architecture);
  return *found;
}

DeviceMatch DeviceCatalog::MatchOf(const Name& name) const {
  if (name.architecture != nullptr) return {name.architecture};
  const Device& device = entries_.devices.items[name.device];
  return {&ArchitectureOf(device), &device};
}

void DeviceCatalog::CheckReferences() const {
  for (size_t at = 0; at < entries_.devices.items.size(); ++at) ArchitectureOf(entries_.devices.items[at]);
  for (const Architecture& architecture : entries_.architectures) {
    for (const Architecture::Types& source : *architecture.types) {
      for (const std::vector<std::string>* list : {&source.native, &source.absent}) {
        for (const std::string& type : *list) {
          if (std::ranges::count(entries_.types, type, &DataType::id) == 0)
            FailOnId("architectures[" + architecture.id + "]", type);
        }
      }
    }
  }
}

template <typename Filter>
std::vector<DeviceCatalog::Name> DeviceCatalog::NormalizeNames(Filter is_wanted) const {
  std::vector<Name> names;
  const auto add = [&](std::string_view name, const Architecture* architecture, size_t device) {
    if (is_wanted(name)) names.push_back({normalizer_.Normalize(name).key, architecture, device});
  };
  for (const Architecture& architecture : entries_.architectures) {
    add(architecture.name, &architecture, 0);
    for (const std::string& alias : architecture.aliases) add(alias, &architecture, 0);
  }
  for (const auto& [name, device] : entries_.devices.names) add(name, nullptr, device);
  return names;
}

std::vector<const DeviceCatalog::Name*> DeviceCatalog::NamesWhere(
    absl::FunctionRef<bool(std::string_view)> fits) const {
  std::vector<const Name*> found;
  const auto normalize_all = [this] { return NormalizeNames([](std::string_view /*name*/) { return true; }); };
  for (const Name& name : all_names_.Get(normalize_all)) {
    if (fits(name.key)) found.push_back(&name);
  }
  std::ranges::stable_sort(found, {}, &Name::key);
  return found;
}

std::vector<DeviceMatch> DeviceCatalog::FindByKey(std::string_view key) const {
  if (key.empty()) return {};
  std::vector<DeviceMatch> matches;
  for (const Name& name : NormalizeNames([&](std::string_view it) { return MayHaveKey(it, key); })) {
    if (name.key == key) matches.push_back(MatchOf(name));
  }
  return matches;
}

// For a name that a tool cut short. The cut may be inside a word that normalizing would drop, so if nothing matches,
// this tries again without the last word.
std::vector<DeviceMatch> DeviceCatalog::FindByPrefix(std::string_view prefix) const {
  const std::string key = normalizer_.Normalize(prefix).key;
  std::vector<DeviceMatch> matches;
  const bool whole_words = prefix.ends_with(' ') || normalizer_.Normalize(prefix).memory_gib;
  for (const Name* name : NamesWhere([&](std::string_view known) { return !key.empty() && known.starts_with(key); })) {
    // "A10 ..." must not match A100.
    const bool longer_number = name->key.size() > key.size() && ParseInteger(name->key.substr(key.size(), 1));
    if (!whole_words || !longer_number) matches.push_back(MatchOf(*name));
  }
  const size_t last_word = Trim(prefix).find_last_of(" -");
  if (!matches.empty() || last_word == std::string_view::npos) return matches;
  return FindByPrefix(std::string(Trim(prefix).substr(0, last_word)) + ' ');
}

std::vector<DeviceMatch> DeviceCatalog::FindByName(std::string_view name) const {
  if (name.ends_with(kEllipsis)) return FindByPrefix(name.substr(0, name.size() - kEllipsis.size()));
  const NormalizedName normalized = normalizer_.Normalize(name);
  std::vector<DeviceMatch> matches = FindByKey(normalized.key);
  if (matches.empty() && normalized.short_key != normalized.key) matches = FindByKey(normalized.short_key);
  if (!matches.empty()) return matches;

  // Try the parts of a compound name. The PCI database writes "Navi 22 [Radeon RX 6700/6700 XT]", ROCm writes
  // "gfx90a:xnack-", and people write "K100_AI (gfx928)".
  const size_t open = name.find_first_of("[(:");
  if (open == std::string_view::npos) return {};
  matches = FindByName(name.substr(0, open));
  const std::string_view inside = name.substr(open + 1, name.find_first_of("[()]:", open + 1) - open - 1);
  if (!matches.empty()) return matches;
  for (const std::string_view alternative : Split(inside, '/')) {
    for (const DeviceMatch& match : FindByName(alternative)) matches.push_back(match);
  }
  return matches;
}

std::vector<DeviceMatch> DeviceCatalog::Resolve(std::string_view name, std::string_view vendor,
                                                std::optional<int64_t> memory_mib) const {
  name = Trim(Head(name, limits::kValueBytes));
  std::vector<DeviceMatch> matches = OnePerMemorySize(FindByName(name));
  const NormalizedName normalized = normalizer_.Normalize(name);
  if (vendor.empty()) vendor = normalized.vendor;
  std::erase_if(matches, [&](const DeviceMatch& it) { return !vendor.empty() && it.architecture->vendor != vendor; });

  if (normalized.memory_gib && !matches.empty()) {
    // The size in a name is for the whole card, which may have several chips.
    const auto chip_mib = [&](const DeviceMatch& it) {
      return *normalized.memory_gib * 1024 / (it.device == nullptr ? 1 : it.device->chips);
    };
    // In "GH200 480GB" the size is the CPU's memory, and the catalog has that name as an alias. Any other size that
    // matches no entry is taken as a modified card.
    const auto has_alias_with_size = [&](const DeviceMatch& it) {
      const auto has_size = [&](const std::string& alias) {
        return normalizer_.Normalize(alias).memory_gib == normalized.memory_gib;
      };
      return it.device != nullptr && std::ranges::any_of(it.device->aliases, has_size);
    };
    if (!KeepIfAny(matches, [&](const DeviceMatch& it) { return HasSizeNear(it, chip_mib(it)); }) &&
        !KeepIfAny(matches, has_alias_with_size)) {
      memory_mib = memory_mib.value_or(chip_mib(matches.front()));
    }
  }
  if (!memory_mib) return matches;
  KeepIfAny(matches, [&](const DeviceMatch& it) { return HasSizeNear(it, *memory_mib); });
  std::vector<DeviceMatch> sized;
  for (const DeviceMatch& match : matches) AddOnce({match.architecture, match.device, memory_mib}, sized);
  return sized;
}

std::vector<std::string> DeviceCatalog::SimilarNames(std::string_view name) const {
  constexpr size_t kMost = 5;
  const std::string key = normalizer_.Normalize(Head(name, limits::kValueBytes)).short_key;
  const auto is_near = [&](std::string_view known) {
    if (known.size() > 2 && key.size() > 2 && (key.starts_with(known) || known.starts_with(key))) return true;
    // Comparing the lengths first rules out most names cheaply.
    const size_t most = key.size() / 3;
    return std::max(key.size(), known.size()) - std::min(key.size(), known.size()) <= most &&
           EditDistance(key, known) <= most;
  };
  std::multimap<size_t, std::string> by_distance;
  for (const Name* near : NamesWhere(is_near)) by_distance.emplace(EditDistance(key, near->key), MatchOf(*near).name());
  std::vector<std::string> names;
  for (const auto& [distance, near] : by_distance) {
    if (names.size() < kMost) AddOnce(near, names);
  }
  return names;
}

const DataType* DeviceCatalog::FindType(std::string_view name) const {
  const std::string lower = Lower(name);
  const auto found = std::ranges::find_if(entries_.types, [&](const DataType& type) {
    return type.id == lower || std::ranges::count(type.aliases, lower) > 0;
  });
  return found == entries_.types.end() ? nullptr : &*found;
}

const Vendor* DeviceCatalog::FindVendor(std::string_view id) const {
  const auto found = std::ranges::find(entries_.vendors, id, &Vendor::id);
  return found == entries_.vendors.end() ? nullptr : &*found;
}

std::optional<NativeSupport> NativeSupportOf(const DataType& type, const Architecture& architecture) {
  if (const std::optional<NativeSupport> stated = StatedSupport(type.id, architecture)) return stated;
  // A chip without fp8 has no fp8_e4m3.
  if (const size_t cut = type.id.find('_'); cut != std::string::npos) {
    const std::optional<NativeSupport> family = StatedSupport(type.id.substr(0, cut), architecture);
    if (family && !family->native) return family;
  }
  std::optional<NativeSupport> lacking;
  bool all_stated = true;
  for (const std::string& variant : type.variants) {
    lacking = StatedSupport(variant, architecture);
    if (lacking && lacking->native) return lacking;
    all_stated = all_stated && lacking;
  }
  return all_stated ? lacking : std::nullopt;
}

}  // namespace inferdiag::core
