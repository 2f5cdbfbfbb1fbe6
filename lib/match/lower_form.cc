#include "match/lower_form.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "match/pattern_analysis.h"
#include "match/simd.h"

namespace inferdiag::core {

void LowerForm::Write() const {
  char* const bytes = bytes_.emplace(original_.size() + kOverreadBytes).data();
  std::fill_n(bytes + original_.size(), kOverreadBytes, '\0');
  is_ascii_ = WriteLowerForm(original_, bytes);
}

inline bool LowerForm::Has(std::string_view literal) const {
  if (is_ascii_ && !absl::ascii_isascii(literal.front())) return false;
  if (literal.size() == 1 && !absl::ascii_isalnum(literal.front()) && absl::ascii_isascii(literal.front()))
    return original_.find(literal.front()) != std::string_view::npos;
  return Holds(text(), literal);
}

bool LowerForm::Meets(std::string_view clauses) const {
  for (bool held = false; !clauses.empty();) {
    if (const std::string_view literal = TakeLiteral(clauses); !literal.empty()) {
      held = held || Has(literal);
    } else if (!std::exchange(held, false)) {
      return false;
    }
  }
  return true;
}

}  // namespace inferdiag::core
