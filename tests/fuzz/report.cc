// A saved report of any kind.

#include "support.h"

namespace inferdiag::fuzz {

void Try(std::string_view input) { RequireSound(Report::FromJson(input)); }

}  // namespace inferdiag::fuzz
