#pragma once

#include <optional>

#include "base/enum_names.h"
#include "base/language.h"
#include "render/terminal/terminal.h"

namespace inferdiag::core {

enum class Format { kText, kJson, kSummary, kMarkdown, kHtml };
constexpr auto NamesOf(Format /*unused*/) { return EnumNames("text", "json", "summary", "markdown", "html"); }

// How the caller wants something written.
struct Output {
  Format format = Format::kText;
  Language language = Language::kEnglish;
  TerminalOptions terminal;
  std::optional<bool> mask;  // Unless it is false, secrets are hidden in every format.

  // Whether all that is not for sharing is hidden.
  bool Masks() const { return mask.value_or(format == Format::kMarkdown || format == Format::kHtml); }
};

}  // namespace inferdiag::core
