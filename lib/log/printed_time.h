#pragma once

#include <optional>
#include <string_view>
#include "base/short_text.h"

namespace inferdiag::core {

// A time as a log printed it, such as "03-14 09:20:01".
using PrintedTime = ShortText<47>;

enum class Fractions { kIfBothHaveOne, kAlways };

// Seconds from one printed time to another. Many loggers print no year, so it is ignored, and so is a zone that only
// one of the two has.
std::optional<double> SecondsBetween(std::string_view from, std::string_view to,
                                     Fractions fractions = Fractions::kIfBothHaveOne);

// Whether it takes no parsing to see that `to` is not before `from`.
bool IsPlainlyInOrder(std::string_view from, std::string_view to);

// Whether it reads as a clock does that has counted from 1970 since its host booted.
bool LooksUnset(std::string_view time);

}  // namespace inferdiag::core
