#pragma once

#include <string>
#include <string_view>

#include "render/view/prose.h"

// Escapes text so that Markdown shows it and does nothing else, also with GitHub's and GitLab's extensions.
// For example, "<b>ask @admin" becomes "\<b\>ask `@admin`", which is not bold and notifies nobody.
namespace inferdiag::core::render::markdown {

// One line that can safely start a paragraph, a heading or an item of a list.
std::string Line(const Prose& prose);
std::string Cell(const Prose& prose);
// A fenced block, with `indent` before each of its lines.
std::string Fenced(std::string_view language, std::string_view text, std::string_view indent = "");

}  // namespace inferdiag::core::render::markdown
