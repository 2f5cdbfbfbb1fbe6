#include "hardware/device_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace inferdiag::core {
namespace {

// In lower case, with a space for each mark between words.
std::string Spaced(std::string_view name) {
  std::string spaced(name);
  for (size_t at = 0; at < name.size(); ++at) {
    const char byte = name[at];
    // Capability 10.0 is not the chip numbered 100.
    const bool in_number =
        byte == '.' && at > 0 && absl::ascii_isdigit(name[at - 1]) && absl::ascii_isdigit(spaced[at + 1]);
    const bool parts =
        !absl::ascii_isalnum(byte) && !in_number && (absl::ascii_ispunct(byte) || absl::ascii_isspace(byte));
    spaced[at] = parts ? ' ' : absl::ascii_tolower(byte);
  }
  return spaced;
}

// "80 GB" is one word, but the G of "A10 G" is no unit.
void JoinUnits(std::string& spaced) {
  for (size_t at = spaced.find(" g"); at != std::string::npos; at = spaced.find(" g", at + 1)) {
    const std::string_view word = std::string_view(spaced).substr(at + 1, spaced.find(' ', at + 1) - at - 1);
    if (word != "gb" && word != "gib") continue;
    const size_t gap = spaced.find_last_not_of(' ', at) + 1;
    spaced.erase(gap, at + 1 - gap);
    at = gap;
  }
}

std::optional<int64_t> SizeIn(std::string_view word) {
  constexpr size_t kMostDigits = 3;
  if (word.empty() || (word.back() != 'g' && word.back() != 'b')) return std::nullopt;
  const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  const std::string_view unit = word.substr(digits);
  if (digits > kMostDigits || (unit != "g" && unit != "gb" && unit != "gib")) return std::nullopt;
  return ParseInteger(word.substr(0, digits));
}

}  // namespace

NameStripper::NameStripper(const std::vector<Vendor>& vendors) {
  for (const Vendor& vendor : vendors) {
    for (const std::string& word : vendor.words) {
      by_initial_[static_cast<unsigned char>(absl::ascii_tolower(word.front()))].push_back({Lower(word), vendor.id});
    }
    for (const std::string& suffix : vendor.suffixes) suffixes_.push_back(Lower(suffix));
  }
  for (std::vector<VendorWord>& words : by_initial_) {
    std::ranges::stable_sort(words, std::greater(), [](const VendorWord& it) { return it.word.size(); });
  }
}

template <typename Take>
std::string_view NameStripper::ForEachWord(std::string_view name, Take take) const {
  std::string spaced = Spaced(name);
  JoinUnits(spaced);
  std::string_view vendor;
  for (std::string_view rest = spaced; !rest.empty();) {
    std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    // A vendor's word may be glued to the front, as in RTX4090.
    while (!word.empty()) {
      const std::vector<VendorWord>& known = by_initial_[static_cast<unsigned char>(word.front())];
      const auto glued = std::ranges::find_if(known, [&](const VendorWord& it) { return word.starts_with(it.word); });
      if (glued == known.end()) break;
      if (vendor.empty()) vendor = glued->vendor;
      word.remove_prefix(glued->word.size());
    }
    take(word);
  }
  return vendor;
}

BareName NameStripper::Strip(std::string_view name) const {
  BareName bare;
  bare.vendor = ForEachWord(name, [&](std::string_view word) {
    if (const std::optional<int64_t> size = SizeIn(word); size && !bare.key.empty()) {
      bare.memory_gib = size;
      return;
    }
    bare.key += word;
    if (std::ranges::count(suffixes_, word) == 0) bare.short_key += word;
  });
  return bare;
}

std::string NameStripper::KeyOf(std::string_view name) const {
  std::string key;
  ForEachWord(name, [&](std::string_view word) {
    if (key.empty() || !SizeIn(word)) key += word;
  });
  return key;
}

}  // namespace inferdiag::core
