#pragma once

#include <absl/container/fixed_array.h>

#include <optional>
#include <string_view>

namespace inferdiag::core {

// A text's form in lower case, which is what literals are looked for in. It is written when first needed.
class LowerForm {
 public:
  explicit LowerForm(std::string_view original) : original_(original) {}

  // It is followed by kOverreadBytes that may be read.
  std::string_view text() const {
    if (!bytes_) Write();
    return {bytes_->data(), original_.size()};
  }

  // Whether it has a literal of each clause. See pattern_analysis.h.
  bool Meets(std::string_view clauses) const;

 private:
  void Write() const;
  bool Has(std::string_view literal) const;

  std::string_view original_;
  mutable bool is_ascii_ = false;
  mutable std::optional<absl::FixedArray<char, 512>> bytes_;
};

}  // namespace inferdiag::core
