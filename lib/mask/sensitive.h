#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

// Finds the text that must be masked before a report is shared. docs/sharing.md has the list.
namespace inferdiag::core {

// A range of bytes to mask, and what kind of text it is.
struct Sensitive {
  enum class Kind { kSecret, kPrompt, kText, kId, kAddress, kEmail, kUser };

  Kind kind = Kind::kSecret;
  size_t begin = 0;
  size_t end = 0;

  // `part` is a view into `text`.
  static Sensitive At(Kind kind, std::string_view text, std::string_view part) {
    const auto begin = static_cast<size_t>(part.data() - text.data());
    return {kind, begin, begin + part.size()};
  }
  std::string_view In(std::string_view text) const { return text.substr(begin, end - begin); }
};

// Both functions take any number of lines. The ranges that they return are not sorted, and may overlap.

// Finds text that a name or a chat template marks as a prompt, as in prompt='...', whatever words it uses.
std::vector<Sensitive> FindPrompts(std::string_view text);
// Finds public IP addresses, e-mail addresses and user names.
std::vector<Sensitive> FindIdentities(std::string_view text);

}  // namespace inferdiag::core
