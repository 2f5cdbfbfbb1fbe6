#pragma once

#include <string>

#include "render/output.h"
#include "render/view/view.h"

// Each back end lays out a view and escapes its texts.
namespace inferdiag::core::render {

// Defined in terminal/text.cc.
std::string ToTerminalText(const View& view, TerminalOptions options);

// Short enough to paste into a bug report. Defined in markdown/markdown.cc.
std::string ToMarkdown(const View& view);

// One file, which fetches nothing and runs only its own script. Defined in html/html.cc.
std::string ToHtml(const View& view);

}  // namespace inferdiag::core::render
