#pragma once

#include <CLI/App.hpp>
#include <string>
#include <string_view>

namespace inferdiag::cli {

// A script for "bash", "zsh" or "fish" that completes the program's commands, options and their choices.
std::string CompletionFor(std::string_view shell, const CLI::App& program);

}  // namespace inferdiag::cli
