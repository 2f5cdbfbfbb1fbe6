#pragma once

#include <string>
#include <string_view>

namespace inferdiag::core {

// Reduces a message to the words that stay the same each time that a failure happens, for use in a fingerprint:
//
//   rank3 cannot read /data/run7/w.bin after 30 s: error code 507015
//   rank cannot read w bin after error code 507015
//
// Sizes, counts, times, ranks, hosts, addresses, ids and folders are dropped. Error codes stay, and so do names with
// digits, such as int8. Only the first words of a long message are kept.
std::string NormalizeMessage(std::string_view text);

}  // namespace inferdiag::core
