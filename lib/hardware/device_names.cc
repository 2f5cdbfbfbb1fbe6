#include "hardware/device_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace inferdiag::core {
namespace {

// Converts to lower case, and replaces each separator with a space.
std::string LowerCaseWords(std::string_view name) {
  std::string spaced(name);
  for (size_t at = 0; at < name.size(); ++at) {
    const char byte = name[at];
    // The dot in a number stays, so that compute capability 10.0 does not become 100.
    const bool in_number =
        byte == '.' && at > 0 && absl::ascii_isdigit(name[at - 1]) && absl::ascii_isdigit(spaced[at + 1]);
    const bool is_separator =
        !absl::ascii_isalnum(byte) && !in_number && (absl::ascii_ispunct(byte) || absl::ascii_isspace(byte));
    spaced[at] = is_separator ? ' ' : absl::ascii_tolower(byte);
  }
  return spaced;
}

// Turns "80 gb" into "80gb". A single "g" is not joined, because it is no unit in "A10 G".
void JoinUnits(std::string& spaced) {
  for (size_t at = spaced.find(" g"); at != std::string::npos; at = spaced.find(" g", at + 1)) {
    const std::string_view word = std::string_view(spaced).substr(at + 1, spaced.find(' ', at + 1) - at - 1);
    if (word != "gb" && word != "gib") continue;
    const size_t gap = spaced.find_last_not_of(' ', at) + 1;
    spaced.erase(gap, at + 1 - gap);
    at = gap;
  }
}

std::optional<int64_t> ParseGigabytes(std::string_view word) {
  constexpr size_t kMostDigits = 3;
  if (word.empty() || (word.back() != 'g' && word.back() != 'b')) return std::nullopt;
  const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  const std::string_view unit = word.substr(digits);
  if (digits > kMostDigits || (unit != "g" && unit != "gb" && unit != "gib")) return std::nullopt;
  return ParseInteger(word.substr(0, digits));
}

}  // namespace

DeviceNameNormalizer::DeviceNameNormalizer(const std::vector<Vendor>& vendors) {
  for (const Vendor& vendor : vendors) {
    for (const std::string& word : vendor.words) vendor_words_.push_back({Lower(word), vendor.id});
    for (const std::string& suffix : vendor.suffixes) suffixes_.push_back(Lower(suffix));
  }
  std::ranges::stable_sort(vendor_words_, std::greater(), [](const VendorWord& it) { return it.word.size(); });
}

NormalizedName DeviceNameNormalizer::Normalize(std::string_view name) const {
  std::string words = LowerCaseWords(name);
  JoinUnits(words);
  NormalizedName result;
  for (std::string_view word : Split(words, ' ')) {
    // A vendor's word may be joined to the model's name, as in RTX4090.
    while (!word.empty()) {
      const auto prefix = std::ranges::find_if(vendor_words_, [&](const VendorWord& it) {
        return it.word.front() == word.front() && word.starts_with(it.word);
      });
      if (prefix == vendor_words_.end()) break;
      if (result.vendor.empty()) result.vendor = prefix->vendor;
      word.remove_prefix(prefix->word.size());
    }
    if (const std::optional<int64_t> size = ParseGigabytes(word); size && !result.key.empty()) {
      result.memory_gib = size;
      continue;
    }
    result.key += word;
    if (std::ranges::count(suffixes_, word) == 0) result.short_key += word;
  }
  return result;
}

bool MayHaveKey(std::string_view name, std::string_view key) {
  if (name.size() < key.size()) return false;
  size_t found = 0;
  for (const char byte : name) {
    if (found < key.size() && absl::ascii_tolower(byte) == key[found]) ++found;
  }
  return found == key.size();
}

}  // namespace inferdiag::core
