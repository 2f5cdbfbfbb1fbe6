#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "render/message_constants.h"

// Every fixed text of the output is in messages.json, and the build makes a constant of each. For example,
//
//   "kLine": {"en": "line {}", "zh": "第 {} 行"}
//
// becomes messages::kLine. The text of a rule is in its rule file instead.
namespace inferdiag::core::messages {

// Puts the values in place of the "{}" marks.
inline std::string Filled(std::string_view message, std::initializer_list<std::string_view> values) {
  std::string filled;
  for (const std::string_view value : values) {
    const size_t mark = message.find("{}");
    filled.append(message.substr(0, mark)).append(value);
    message.remove_prefix(mark + 2);
  }
  return filled.append(message);
}

}  // namespace inferdiag::core::messages
