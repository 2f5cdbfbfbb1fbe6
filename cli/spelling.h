#pragma once

#include <CLI/App.hpp>
#include <string>

namespace inferdiag::cli {

// Call this after parsing has failed. Returns a message that names the first unknown command or option, and suggests
// the closest known one. Returns an empty string if parsing failed for another reason.
std::string MistypedWordIn(const CLI::App& program);

}  // namespace inferdiag::cli
