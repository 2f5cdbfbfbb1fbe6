#pragma once

#include <cstdint>

#include "base/enum_names.h"

namespace inferdiag::core {

enum class Level : uint8_t { kUnknown, kDebug, kInfo, kWarning, kError, kFatal };
constexpr auto NamesOf(Level /*unused*/) { return EnumNames("", "debug", "info", "warning", "error", "fatal"); }

}  // namespace inferdiag::core
