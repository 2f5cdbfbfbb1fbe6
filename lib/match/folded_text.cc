#include "match/folded_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "match/simd.h"

namespace inferdiag::core {

FoldedText::FoldedText(std::string_view original)
    : original_(original), size_(original.size() + 2), bytes_(size_ + kPaddingBytes) {
  std::fill_n(&bytes_[size_], kPaddingBytes, '\0');
  bytes_[0] = bytes_[size_ - 1] = kTextEdge;
  is_ascii_ = FoldDigits(original, &bytes_[1]);
}

bool FoldedText::Contains(std::string_view literal) const {
  if (literal.size() > size_ || (is_ascii_ && !absl::ascii_isascii(literal.front()))) return false;
  if (literal.front() == kTextEdge) return StartsWithLiteral(text(), literal);
  if (literal.back() == kTextEdge) return StartsWithLiteral(text().substr(size_ - literal.size()), literal);
  if (literal.size() == 1 && CaseBit(literal[0]) == 0)
    return text().find(FoldDigit(literal[0])) != std::string_view::npos;
  return ContainsLiteral(text(), literal);
}

bool FoldedText::Satisfies(std::string_view clauses, bool with_numbers) const {
  for (bool found = false; !clauses.empty();) {
    if (const std::string_view literal = TakeLiteral(clauses); !literal.empty()) {
      found = found || (Contains(literal) &&
                        (!with_numbers || original_.find(FirstNumberIn(literal)) != std::string_view::npos));
    } else if (!std::exchange(found, false)) {
      return false;
    }
  }
  return true;
}

}  // namespace inferdiag::core
