#pragma once

#include <string>
#include <string_view>

#include "base/enum_names.h"

namespace inferdiag::core {

enum class Language { kEnglish, kChinese };
constexpr auto NamesOf(Language /*unused*/) { return EnumNames("en", "zh"); }

template <typename T>
struct Bilingual {
  T en;
  T zh;

  const T& In(Language language) const { return language == Language::kChinese ? zh : en; }
};

using Text = Bilingual<std::string>;
// A fixed text in the source code. Each "{}" stands for a value, in the same order in both languages.
using Message = Bilingual<std::string_view>;

}  // namespace inferdiag::core
