#pragma once

#include <absl/container/fixed_array.h>

#include <string_view>

namespace inferdiag::core {

// A text's form in lower case, which is what literals are looked for in.
class LowerForm {
 public:
  explicit LowerForm(std::string_view text);

  // It is followed by kOverreadBytes that may be read.
  std::string_view text() const { return {bytes_.data(), size_}; }

  // Of a pattern's NeedsOf(). If not, no text of this form matches the pattern.
  bool Meets(std::string_view needs) const;

 private:
  size_t size_;
  absl::FixedArray<char, 512> bytes_;
};

}  // namespace inferdiag::core
