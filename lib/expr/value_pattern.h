#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "match/pattern.h"

namespace inferdiag::core {

// A formula's pattern, which ignores case. Most are lists of names such as "gptq|.*marlin.*", and a launch meets dozens
// that it does not match; so the letters that each alternative begins with decide, and RE2 only where they cannot.
class ValuePattern {
 public:
  explicit ValuePattern(std::string_view source);

  bool MatchesAllOf(std::string_view text) const;
  const Pattern& regex() const { return regex_; }

 private:
  struct Alternative {
    enum class Then { kEnd, kAnything, kMore };

    bool anywhere;  // It begins with ".*".
    std::string letters;
    Then then;
  };

  static Alternative ReadAlternative(std::string_view source);

  Pattern regex_;
  std::vector<Alternative> alternatives_;
};

}  // namespace inferdiag::core
