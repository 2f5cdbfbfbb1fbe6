#pragma once

#include <string>
#include <string_view>

#include "render/prose.h"

// Any text as Markdown that shows that text and does nothing else, also with GitHub's and GitLab's extensions.
namespace inferdiag::core::sharing::markdown {

// One line, which is fit to start a paragraph or to follow the mark of a heading or an item.
std::string Line(const Prose& prose);
std::string Cell(const Prose& prose);
// A fenced block, with `indent` before each of its lines.
std::string Fenced(std::string_view language, std::string_view text, std::string_view indent = "");

}  // namespace inferdiag::core::sharing::markdown
