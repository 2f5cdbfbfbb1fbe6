#pragma once

#include <CLI/App.hpp>
#include <string>
#include <string_view>

namespace inferdiag::cli {

// Returns a "bash", "zsh" or "fish" script that completes the program's commands, options and option values.
std::string CompletionFor(std::string_view shell, const CLI::App& program);

}  // namespace inferdiag::cli
