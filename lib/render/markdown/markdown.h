#pragma once

#include <string>

#include "render/view/view.h"

namespace inferdiag::core::render {

// The Markdown back end. Its output is short enough to paste into a bug report.
std::string ToMarkdown(const View& view);

}  // namespace inferdiag::core::render
