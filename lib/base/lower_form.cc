#include "base/lower_form.h"

#include <algorithm>

#include "base/pattern_analysis.h"
#include "base/vector_scan.h"

namespace inferdiag::core {

LowerForm::LowerForm(std::string_view text) : size_(text.size()), bytes_(text.size() + kOverreadBytes) {
  std::fill_n(bytes_.data() + size_, kOverreadBytes, '\0');
  WriteForm(text, bytes_.data(), Case::kLower);
}

bool LowerForm::Meets(std::string_view needs) const {
  while (!needs.empty()) {
    for (bool held = false; !held;) {
      if (needs.front() == kClauseEnd) return false;
      const std::string_view literal = needs.substr(0, needs.find(kLiteralEnd));
      held = Holds(text(), literal);
      needs.remove_prefix(literal.size() + 1);
    }
    needs.remove_prefix(needs.find(kClauseEnd) + 1);
  }
  return true;
}

}  // namespace inferdiag::core
