#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace inferdiag::core {

// A fact that the knowledge speaks of. Each name has one small number in a process, so facts can be kept in arrays.
// Names are never forgotten: make none from a launch's or a log's text.
class FactName {
 public:
  explicit FactName(std::string_view text);

  std::string_view text() const { return entry_->text; }
  size_t slot() const { return slot_; }

 private:
  struct Entry {
    std::string text;
    size_t slot;
    const Entry* next = nullptr;
  };

  const Entry* entry_ = nullptr;
  size_t slot_ = 0;
};

}  // namespace inferdiag::core
