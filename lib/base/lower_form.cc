#include "base/lower_form.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/pattern_analysis.h"

namespace inferdiag::core {
namespace {

size_t SlotOfPair(const char* pair) {
  uint16_t bytes = 0;
  std::memcpy(&bytes, pair, sizeof bytes);
  return (bytes * 0x9E3779B1U) >> 22U;
}

}  // namespace

LowerForm::LowerForm(std::string_view text) : bytes_(text.size()) {
  std::transform(text.begin(), text.end(), bytes_.data(), [](char byte) {
    const auto is_within = [byte](char first, char last) { return static_cast<uint8_t>(byte - first) <= last - first; };
    return static_cast<char>(is_within('0', '9') ? '0' : byte + (is_within('A', 'Z') ? 'a' - 'A' : 0));
  });
}

bool LowerForm::Meets(std::string_view needs) {
  while (!needs.empty()) {
    std::string_view clause = needs.substr(0, needs.find(kClauseEnd));
    needs.remove_prefix(clause.size() + 1);
    for (;;) {
      if (clause.empty()) return false;
      const std::string_view literal = clause.substr(0, clause.find(kLiteralEnd));
      if (Holds(literal)) break;
      clause.remove_prefix(literal.size() + 1);
    }
  }
  return true;
}

bool LowerForm::Holds(std::string_view literal) {
  const std::string_view form = text();
  if (++searches_ == 4) {
    std::array<bool, 1024>& pairs = pairs_.emplace();
    for (size_t at = 0; at + 1 < form.size(); ++at) pairs[SlotOfPair(&form[at])] = true;
  }
  for (size_t at = 0; pairs_ && at + 1 < literal.size(); ++at) {
    if (!(*pairs_)[SlotOfPair(&literal[at])]) return false;
  }
  return memmem(form.data(), form.size(), literal.data(), literal.size()) != nullptr;
}

}  // namespace inferdiag::core
