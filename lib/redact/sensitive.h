#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

// Finds what should not leave the site with a report. docs/sharing.md lists it.
namespace inferdiag::core {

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

// Both take any number of lines, and give ranges that are in no order and may overlap.

// What a name or a chat template marks as a prompt, even if it is made of an engine's words.
std::vector<Sensitive> FindPrompts(std::string_view text);
// Public addresses, e-mail addresses and the names of users.
std::vector<Sensitive> FindIdentities(std::string_view text);

}  // namespace inferdiag::core
