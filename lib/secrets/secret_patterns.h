#pragma once

#include <string_view>
#include <vector>

namespace inferdiag::core {

// Finds secrets by a vendor's prefix, as in hf_..., or by the syntax around them, as in "Authorization: Bearer ...".
// The views are not sorted.
std::vector<std::string_view> FindSecretsByPattern(std::string_view text);

}  // namespace inferdiag::core
