#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace inferdiag::core {

using JsonOut = nlohmann::ordered_json;

// An unknown value is an empty string or an empty optional in C++, and null in JSON.
inline JsonOut OrNull(const std::string& text) { return text.empty() ? JsonOut() : JsonOut(text); }

template <typename T>
JsonOut OrNull(const std::optional<T>& value) {
  return value ? JsonOut(*value) : JsonOut();
}

template <typename Item, typename Write>
JsonOut List(const std::vector<Item>& items, Write write) {
  JsonOut list = JsonOut::array();
  for (const Item& item : items) list.push_back(write(item));
  return list;
}

// These two give valid UTF-8, whatever bytes the strings hold, and end with a line feed.
inline std::string Indented(const JsonOut& json) {
  return json.dump(2, ' ', false, JsonOut::error_handler_t::replace) + '\n';
}
inline std::string OnOneLine(const JsonOut& json) {
  return json.dump(-1, ' ', false, JsonOut::error_handler_t::replace) + '\n';
}

}  // namespace inferdiag::core
