#pragma once

#include <CLI/App.hpp>
#include <string>

namespace inferdiag::cli {

// After parsing has failed: names the first command or option that is unknown, and the one that was probably meant.
// Empty if the fault is another.
std::string MistypedWordIn(const CLI::App& program);

}  // namespace inferdiag::cli
