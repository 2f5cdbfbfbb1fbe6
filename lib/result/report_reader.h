#pragma once

#include <string_view>

#include "result/result.h"

namespace inferdiag::core {

// Reads what Render() wrote as JSON, in any release that has this schema or an earlier one. `name` is for error
// messages.
Result ResultFromJson(std::string_view name, std::string_view json);

}  // namespace inferdiag::core
