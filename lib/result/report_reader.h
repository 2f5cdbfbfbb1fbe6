#pragma once

#include <cstdint>
#include <string_view>

#include "base/json/json_reader.h"
#include "result/result.h"

namespace inferdiag::core {

// Reads a result that was saved as JSON, by any release with this schema version or an earlier one. Error messages
// begin with `name`.
Result ResultFromJson(std::string_view name, std::string_view json);

// Reads an item of a result's "devices". A list that a user wrote may leave out "index", which is then `position`.
FoundDevice ReadFoundDevice(const Json& json, int64_t position);

}  // namespace inferdiag::core
