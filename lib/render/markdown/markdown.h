#pragma once

#include <string>

#include "render/document.h"

namespace inferdiag::core::sharing {

// Short enough to paste into a bug report.
std::string ToMarkdown(const Document& document);

}  // namespace inferdiag::core::sharing
