#include "render/terminal/terminal.h"

#include <absl/strings/str_format.h>

#include <utf8.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "base/text.h"

namespace inferdiag::core {
namespace {

using Range = std::pair<char32_t, char32_t>;

template <size_t kCount>
bool IsIn(const std::array<Range, kCount>& ranges, char32_t code) {
  return std::ranges::any_of(ranges, [&](const Range& range) { return range.first <= code && code <= range.second; });
}

// wcwidth() is not used, because it depends on the locale of the host program.
bool IsWide(char32_t code) {
  constexpr auto kWide = std::to_array<Range>(
      {{0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3}, {0xF900, 0xFAFF}, {0xFF00, 0xFF60}, {0x1F300, 0x3FFFD}});
  return code >= kWide.front().first && IsIn(kWide, code);
}

bool IsControl(char32_t code) {
  constexpr auto kControls = std::to_array<Range>({{0, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}});
  return IsIn(kControls, code);
}

// In Chinese, these marks must not start a line.
bool IsClosingMark(char32_t code) {
  return std::u32string_view(U"，。；：、）！？”").find(code) != std::u32string_view::npos;
}

// The first piece of `text` after which a line may break.
std::string_view NextWord(std::string_view text) {
  bool in_code = false;
  bool after_wide = false;
  for (const char* at = text.data(); at != text.data() + text.size();) {
    const auto length = static_cast<size_t>(at - text.data());
    const char32_t code = utf8::unchecked::next(at);
    const bool breaks = code == ' ' || ((after_wide || IsWide(code)) && !IsClosingMark(code));
    if (length > 0 && !in_code && breaks && text.substr(0, length) != " ") return text.substr(0, length);
    if (code == '`') in_code = !in_code && text.find('`', length + 1) != std::string_view::npos;
    after_wide = IsWide(code);
  }
  return text;
}

}  // namespace

std::string Printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return std::string(text);
  const std::string valid = ValidUtf8(text);
  std::string printable;
  for (auto at = valid.begin(); at != valid.end();) {
    const char32_t code = utf8::unchecked::next(at);
    if (code == '\t') {
      printable += ' ';
    } else if (IsControl(code)) {
      printable += absl::StrFormat("\\u%04x", static_cast<uint32_t>(code));
    } else {
      utf8::unchecked::append(code, std::back_inserter(printable));
    }
  }
  return printable;
}

size_t Columns(std::string_view text) {
  size_t columns = 0;
  for (const char* at = text.data(); at < text.data() + text.size();) {
    columns += IsWide(utf8::unchecked::next(at)) ? 2 : 1;
  }
  return columns;
}

Terminal& Terminal::Write(std::string_view text, Style style) {
  constexpr auto kColors = std::to_array<std::string_view>({"", "1", "1;31", "1;33", "1;32", "1;34"});
  const std::string printable = Printable(text);
  column_ += Columns(printable);
  if (options_.color && style != Style::kPlain) {
    text_ += absl::StrFormat("\x1b[%sm%s\x1b[0m", kColors.at(static_cast<size_t>(style)), printable);
  } else {
    text_ += printable;
  }
  return *this;
}

Terminal& Terminal::Wrap(std::string_view text, size_t indent, Style style) {
  const std::string printable = Printable(text);
  std::string line;
  size_t columns = column_;
  for (std::string_view rest = printable; !rest.empty();) {
    std::string_view word = NextWord(rest);
    rest.remove_prefix(word.size());
    if (columns + Columns(word) > options_.width && !line.empty()) {
      Write(std::exchange(line, {}), style).EndLine().PadTo(indent);
      columns = indent;
      word = Trim(word, " ");
    }
    line += word;
    columns += Columns(word);
  }
  return Write(line, style);
}

Terminal& Terminal::PadTo(size_t column) { return Write(std::string(column - std::min(column, column_), ' ')); }

Terminal& Terminal::EndLine() {
  text_ += '\n';
  column_ = 0;
  return *this;
}

}  // namespace inferdiag::core
