#pragma once

#include <string>

#include "render/view/view.h"

namespace inferdiag::core::render {

// The HTML back end. Its output is one file, which fetches nothing and runs only its own script.
std::string ToHtml(const View& view);

}  // namespace inferdiag::core::render
