#pragma once

#include <string>
#include <string_view>

#include "result/report.h"

namespace inferdiag::core {

inline constexpr std::string_view kEllipsis = "...";

// A long line of evidence, cut so that the part that the rule matched stays in view:
//
//   ...serial number is 3, there is an aicore error exception, core id is 5, error code =...
//   \____________ before ________/ \_______ matched ________/\___________ after __________/
struct Excerpt {
  std::string before;
  std::string matched;
  std::string after;
};

// Takes about `bytes` of the line.
Excerpt ExcerptOf(const Evidence& evidence, size_t bytes);

// The excerpt as one string. The default length suits an item of a list or a cell of a table on a page.
std::string Shortened(const Evidence& evidence, size_t bytes = 160);

}  // namespace inferdiag::core
