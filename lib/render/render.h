#pragma once

#include <string>

#include "result/output.h"
#include "result/result.h"

namespace inferdiag::core {

// Writes a result in the language that it was made in. The caller must already have masked it as `output` asks.
std::string Render(const Result& result, const Output& output);

}  // namespace inferdiag::core
