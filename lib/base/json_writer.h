#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

// The library's own way to destroy a tree allocates, which in a destructor ends the process when memory is short. Ours
// are shallow, so recursion will do.
template <>
inline void nlohmann::ordered_json::json_value::destroy(value_t type) {  // NOLINT(readability-inconsistent-*)
  if (type == value_t::object) delete object;
  if (type == value_t::array) delete array;
  if (type == value_t::string) delete string;
  if (type == value_t::binary) delete binary;
}

namespace inferdiag::core {

using JsonOut = nlohmann::ordered_json;

// Unknown values are empty strings and empty optionals inside the library, and nulls outside it.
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

// Both give valid UTF-8, whatever bytes the strings hold, and end with a line feed.
inline std::string Indented(const JsonOut& json) {
  return json.dump(2, ' ', false, JsonOut::error_handler_t::replace) + '\n';
}
inline std::string OnOneLine(const JsonOut& json) {
  return json.dump(-1, ' ', false, JsonOut::error_handler_t::replace) + '\n';
}

}  // namespace inferdiag::core
