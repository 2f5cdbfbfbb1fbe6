#pragma once

#include <string>

#include "render/output.h"
#include "render/view/view.h"

namespace inferdiag::core::render {

// The terminal back end.
std::string ToTerminalText(const View& view, TerminalOptions options);

}  // namespace inferdiag::core::render
