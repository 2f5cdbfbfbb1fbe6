#pragma once

#include <string_view>
#include <vector>

namespace inferdiag::core {

// The secrets that are known by their own shape, or by the syntax round them. They are in no order.
std::vector<std::string_view> FindSecretShapes(std::string_view text);

}  // namespace inferdiag::core
