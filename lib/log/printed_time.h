#pragma once

#include <optional>
#include <string_view>
#include "base/short_text.h"

namespace inferdiag::core {

// A time as a log printed it, such as "03-14 09:20:01".
using PrintedTime = ShortText<47>;

enum class Fractions { kIfBothHaveOne, kAlways };

// Seconds from one printed time to another. The year is ignored, because many loggers print none. A time zone
// counts only if both times have one.
std::optional<double> SecondsBetween(std::string_view from, std::string_view to,
                                     Fractions fractions = Fractions::kIfBothHaveOne);

// A quick test without parsing. If it is true, `to` is not before `from`. If it is false, nothing is known.
bool IsPlainlyInOrder(std::string_view from, std::string_view to);

// Whether the time looks like that of a host whose clock was never set, and so began at 1970 when the host booted.
bool LooksUnset(std::string_view time);

}  // namespace inferdiag::core
