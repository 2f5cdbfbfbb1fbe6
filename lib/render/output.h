#pragma once

#include <cstddef>
#include <optional>

#include "base/enum_names.h"
#include "base/language.h"

namespace inferdiag::core {

enum class Format { kText, kJson, kSummary, kMarkdown, kHtml };
constexpr auto NamesOf(Format /*unused*/) { return EnumNames("text", "json", "summary", "markdown", "html"); }

struct TerminalOptions {
  bool color = false;
  size_t width = 120;
};

// How the caller wants a result to be written.
struct Output {
  Format format = Format::kText;
  Language language = Language::kEnglish;
  TerminalOptions terminal;
  std::optional<bool> mask;  // Secrets are hidden in every format, unless this is false.

  // Whether free text, public addresses and user names are hidden as well.
  bool Masks() const { return mask.value_or(format == Format::kMarkdown || format == Format::kHtml); }
};

}  // namespace inferdiag::core
