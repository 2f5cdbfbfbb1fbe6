#pragma once

#include <string>
#include <string_view>

namespace inferdiag::core {

// The first words of a message, without what changes from one failure of a kind to the next: sizes, counts, times,
// ranks, hosts, addresses, ids and folders. Error codes stay, and so do names with digits, such as sm_75 or int8.
std::string NormalizeMessage(std::string_view text);

}  // namespace inferdiag::core
