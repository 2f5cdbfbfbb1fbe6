#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core {

// Cuts an RE2 pattern into tokens: a class, an escape, a group's opening, a count in braces, or one byte.
//
//   (?P<pid>\d{2,7})[a-f]:   ->   (?P<pid>   \d   {2,7}   )   [a-f]   :
std::vector<std::string_view> TokensOf(std::string_view pattern);

// If the pattern is only a choice of plain phrases, such as "out of memory|libcuda\.so", gives these. Otherwise none.
std::vector<std::string> PhrasesOf(std::string_view pattern);

// See RequiredLiterals::first_bytes. This is slow.
std::string FirstBytesOf(std::string_view pattern);

// Whether some alternative of the pattern begins with something like .* or [^|]*, and so may run over a whole line.
bool BeginsWithWildcard(std::string_view pattern);

// False if the pattern treats all digits alike, and so matches "rank 3" exactly as it matches "rank 7". When in doubt,
// it is true.
bool ReadsDigits(std::string_view pattern);

}  // namespace inferdiag::core
