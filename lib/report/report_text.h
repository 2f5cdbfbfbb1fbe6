#pragma once

#include <string>

#include "report/report.h"
#include "report/terminal.h"

namespace inferdiag::core {

// About one screen, in the report's own language.
std::string ToText(const Report& report, TerminalOptions options);
// The cause, its line and the fixes, on few lines that are not wrapped.
std::string ToSummary(const Report& report);

// Enough to tell it from its peers, such as "rank 3 on node-b".
std::string ShortNameOf(const Process& process, Language language);

}  // namespace inferdiag::core
