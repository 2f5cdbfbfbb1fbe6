#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace inferdiag::core {

// The interned name of a fact. Each distinct name gets a small index, so the values of facts can be kept in an array.
class FactName {
 public:
  // Interned names are never freed. Pass only names from the knowledge, never text from a launch or a log.
  explicit FactName(std::string_view text);
  // Looks up any text without interning it.
  static std::optional<FactName> Find(std::string_view text);

  std::string_view text() const { return entry_->text; }
  size_t index() const { return entry_->index; }

  // A node in a bucket of the hash table of names.
  struct Entry {
    std::string text;
    size_t index;
    const Entry* next = nullptr;
  };

 private:
  explicit FactName(const Entry* entry) : entry_(entry) {}

  const Entry* entry_;
};

}  // namespace inferdiag::core
