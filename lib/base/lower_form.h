#pragma once

#include <absl/container/fixed_array.h>

#include <array>
#include <optional>
#include <string_view>

namespace inferdiag::core {

// A text's form in lower case, which is what literals are looked for in.
class LowerForm {
 public:
  explicit LowerForm(std::string_view text);

  std::string_view text() const { return {bytes_.data(), bytes_.size()}; }

  // Of a pattern's NeedsOf(). If not, no text of this form matches the pattern.
  bool Meets(std::string_view needs);

 private:
  bool Holds(std::string_view literal);

  absl::FixedArray<char, 512> bytes_;
  int searches_ = 0;
  // Of neighbouring bytes, hashed. They rule most literals out without a search, which pays after a few.
  std::optional<std::array<bool, 1024>> pairs_;
};

}  // namespace inferdiag::core
