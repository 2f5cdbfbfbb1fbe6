#pragma once

#include <string>

#include "render/view/view.h"
#include "result/output.h"

namespace inferdiag::core::render {

// The terminal back end.
std::string ToTerminalText(const View& view, TerminalOptions options);

}  // namespace inferdiag::core::render
