#include "base/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

namespace inferdiag::core {

std::string_view Trim(std::string_view text, std::string_view unwanted) {
  const size_t first = text.find_first_not_of(unwanted);
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(unwanted) - first + 1);
}

std::string Lower(std::string_view text) {
  std::string lower(text);
  absl::AsciiStrToLower(&lower);
  return lower;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  return absl::StrJoin(parts, {separator.data(), separator.size()});
}

std::string ValidUtf8(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char byte) { return absl::ascii_isascii(byte); })) return std::string(bytes);
  std::string text;
  text.reserve(bytes.size());
  utf8::unchecked::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

std::string Utf8Of(int64_t code_point) {
  std::string text;
  const bool is_surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
  if (code_point >= 0 && code_point <= 0x10FFFF && !is_surrogate) {
    utf8::unchecked::append(static_cast<uint32_t>(code_point), std::back_inserter(text));
  }
  return text;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  int64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, hexadecimal ? 16 : 10);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::optional<double> ParseNumber(std::string_view text) {
  double number = 0;
  if (!absl::SimpleAtod({text.data(), text.size()}, &number) || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string InBinaryUnits(double bytes) {
  constexpr auto kUnits = std::to_array<std::string_view>({"bytes", "KiB", "MiB", "GiB", "TiB"});
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return absl::StrFormat("%.*f %s", unit == 0 ? 0 : 1, bytes, kUnits.at(unit));
}

std::string ShellWord(std::string_view text) {
  const auto harmless = [](char byte) {
    return absl::ascii_isalnum(byte) || std::string_view("_-./:,=+@%").find(byte) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, harmless)) return std::string(text);
  return "'" + absl::StrReplaceAll(std::string(text), {{"'", R"('\'')"}}) + "'";
}

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char byte : from) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t changed = diagonal + (byte == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({changed, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

std::string MaskNumbers(std::string_view text) {
  constexpr ptrdiff_t kShortestId = 8;
  std::string general(text.size(), '\0');
  char* out = general.data();
  const auto add_number = [&] {
    if (out == general.data() || out[-1] != '#') *out++ = '#';
  };
  for (const char *at = text.data(), *const stop = at + text.size(); at != stop;) {
    if (!absl::ascii_isalnum(*at)) {
      *out++ = *at++;
      continue;
    }
    const char* end = at;
    while (end != stop && absl::ascii_isxdigit(*end)) ++end;
    const bool is_id = end - at >= kShortestId && (end == stop || !absl::ascii_isalnum(*end));
    const bool is_number = is_id || absl::ascii_isdigit(*at);
    if (is_number) add_number();
    for (; at != stop && absl::ascii_isalnum(*at); ++at) {
      if (is_number) continue;
      if (absl::ascii_isdigit(*at)) {
        add_number();
      } else {
        *out++ = *at;
      }
    }
  }
  general.resize(out - general.data());
  return general;
}

}  // namespace inferdiag::core
