#include "rules/code_table.h"

#include "base/text.h"

namespace inferdiag::core {

std::vector<const CodeTable::Entry*> CodeTable::Decode(std::string_view printed) const {
  std::vector<const Entry*> found;
  if (!flags && !field) {
    if (const Entry* entry = Find(printed)) found.push_back(entry);
    return found;
  }
  const std::optional<int64_t> number = ParseInteger(printed);
  if (!number) return found;
  auto value = static_cast<uint64_t>(*number);
  if (field) value = (value >> field->shift) & ((uint64_t{1} << field->bits) - 1);
  for (const Entry& entry : *entries) {
    const auto code = static_cast<uint64_t>(ParseInteger(entry.code).value_or(0));
    if (flags ? (value & code) != 0 : value == code) found.push_back(&entry);
  }
  return found;
}

const CodeTable::Entry* CodeTable::Find(std::string_view typed) const {
  const std::string lower = Lower(typed);
  const std::optional<int64_t> number = ParseInteger(typed);
  for (const Entry& entry : *entries) {
    if (number ? number == ParseInteger(entry.code) : lower == Lower(entry.code) || lower == Lower(entry.name)) {
      return typed.empty() ? nullptr : &entry;
    }
  }
  return nullptr;
}

}  // namespace inferdiag::core
