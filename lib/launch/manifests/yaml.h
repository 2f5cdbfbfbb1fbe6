#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core {

// A YAML value with its aliases and merge keys resolved. What is missing is an empty one.
struct Yaml {
  std::string key;  // In the mapping above.
  std::string text;
  std::vector<Yaml> children;
  bool is_mapping = false;
  int64_t line = 0;

  const Yaml& operator[](std::string_view name) const;
  bool empty() const { return text.empty() && children.empty(); }
  bool IsTrue() const;
};

// Each document of the text. Throws an error that names the file, the line and the fault.
std::vector<Yaml> ReadYaml(const std::string& name, const std::string& text, int64_t first_line = 1);

}  // namespace inferdiag::core
