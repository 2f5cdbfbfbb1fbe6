#pragma once

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <string>

namespace inferdiag::core {

// In place of absl::StrFormat(), which grows its string in a destructor, and so ends the process when memory is short.
template <typename... Values>
std::string Formatted(const absl::FormatSpec<Values...>& format, const Values&... values) {
  std::array<char, 256> usual;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const size_t size = std::max(absl::SNPrintF(usual.data(), usual.size(), format, values...), 0);
  if (size < usual.size()) return {usual.data(), size};
  std::string text(size, '\0');
  absl::SNPrintF(text.data(), size + 1, format, values...);
  return text;
}

}  // namespace inferdiag::core
