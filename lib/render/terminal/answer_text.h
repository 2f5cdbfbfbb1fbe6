#pragma once

#include <string>
#include <vector>

#include "render/terminal/terminal.h"
#include "result/preflight_results.h"

namespace inferdiag::core {

// The first few, and how many more there are.
std::string NodeList(const std::vector<std::string>& names, Language language);

std::string ToText(const Preflight& preflight, TerminalOptions options);
std::string ToText(const Compatibility& compatibility, TerminalOptions options);
std::string ToText(const Inventory& inventory, TerminalOptions options);
std::string ToText(const ModelSummary& model, TerminalOptions options);

}  // namespace inferdiag::core
