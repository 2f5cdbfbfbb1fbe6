#pragma once

#include <string>

#include "render/terminal/terminal.h"
#include "result/report.h"

namespace inferdiag::core {

// About one screen, in the report's own language.
std::string ToText(const Report& report, TerminalOptions options);
// The cause, its line and the fixes, on few lines that are not wrapped.
std::string ToSummary(const Report& report);

// Enough to tell it from its peers, such as "rank 3 on node-b".
std::string ShortNameOf(const Process& process, Language language);

}  // namespace inferdiag::core
