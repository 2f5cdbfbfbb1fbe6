#pragma once

#include <string>

#include "render/document.h"

namespace inferdiag::core::sharing {

// One file, which fetches nothing and runs no script but its own.
std::string ToHtml(const Document& document);

}  // namespace inferdiag::core::sharing
