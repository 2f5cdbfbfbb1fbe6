#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "render/phrases.h"
#include "result/report.h"

namespace inferdiag::core::sharing {

// Phrases, and the names of processes and places, in one language.
class Wording {
 public:
  explicit Wording(Language language) : language_(language) {}

  template <typename... Values>
  std::string operator()(const Phrase& phrase, const Values&... values) const {
    return phrases::Filled(phrase.In(language_), {Spelt(values)...});
  }
  template <size_t kCount, NamedEnum Enum>
  std::string operator()(const std::array<Phrase, kCount>& names, Enum value) const {
    return (*this)(names.at(static_cast<size_t>(value)));
  }

  // Leaves out empty parts.
  std::string Join(std::vector<std::string> parts, const Phrase& separator = phrases::kComma) const;
  std::string Who(const ProcessId& process_id) const;
  std::string Where(const Place& place) const;

  Language language() const { return language_; }

 private:
  static std::string_view Spelt(std::string_view text) { return text; }
  static std::string Spelt(int64_t number) { return std::to_string(number); }

  Language language_;
};

}  // namespace inferdiag::core::sharing
