#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core {

// A YAML value, with its aliases and merge keys resolved. Looking up a missing key gives an empty value.
struct Yaml {
  std::string key;  // The key of this value in its parent mapping.
  std::string text;
  std::vector<Yaml> children;
  bool is_mapping = false;
  int64_t line = 0;

  const Yaml& operator[](std::string_view name) const;
  bool empty() const { return text.empty() && children.empty(); }
  bool IsTrue() const;
};

// Returns each document in the text. On bad input, throws an error with the file, the line and the cause.
std::vector<Yaml> ReadYaml(const std::string& name, const std::string& text, int64_t first_line = 1);

}  // namespace inferdiag::core
