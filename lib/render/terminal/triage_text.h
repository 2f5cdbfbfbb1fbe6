#pragma once

#include <string>

#include "render/terminal/terminal.h"
#include "result/triage.h"

namespace inferdiag::core {

// The largest groups in full, and a line for each of the rest.
std::string ToText(const Triage& triage, TerminalOptions options);

}  // namespace inferdiag::core
