#pragma once

#include "base/enum_names.h"

namespace inferdiag::core {

enum class Level { kUnknown, kDebug, kInfo, kWarning, kError, kFatal };
constexpr auto NamesOf(Level /*unused*/) { return EnumNames("", "debug", "info", "warning", "error", "fatal"); }

}  // namespace inferdiag::core
