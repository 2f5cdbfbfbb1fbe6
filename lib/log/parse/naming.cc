#include "log/parse/naming.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "match/simd.h"

namespace inferdiag::core {

void Naming::Add(const Peeling& peeling, std::string_view text, std::string_view line) {
  const uint32_t begin = Span::Of(text, line).begin;
  steps_.push_back({&peeling, begin});
  for (const Peeling::Name& name : peeling.names) {
    if (key_ == 0) return;
    key_ = HashOfForm(name.value.In(text), peeling.SeedFor(name, key_ + steps_.size()));
    for (size_t at = begin + name.value.begin, end = at + name.value.size; at < end && key_ != 0; ++at) {
      if (absl::ascii_isdigit(line[at]) && !AddDigit(at, line.size())) key_ = 0;
    }
  }
}

bool Naming::AddDigit(size_t offset, size_t line_size) {
  constexpr size_t kWordBytes = sizeof(uint64_t);
  for (size_t word = 0; word < masks_.size() && line_size >= kWordBytes; ++word) {
    if (masks_[word] == 0) offsets_[word] = std::min(offset, line_size - kWordBytes);
    const size_t byte = offset - offsets_[word];
    if (byte >= kWordBytes) continue;
    masks_[word] |= uint64_t{0xFF} << 8 * byte;
    key_ = hashing::Fold(key_ + word * kWordBytes + byte, kHashSeed);
    return true;
  }
  return false;
}

}  // namespace inferdiag::core
