#pragma once

#include <absl/strings/ascii.h>

#include <random>
#include <string>
#include <string_view>

namespace inferdiag::core {

class Dice {
 public:
  size_t Below(size_t bound) { return engine_() % bound; }

  std::string Text(size_t size, std::string_view alphabet) {
    std::string text(size, '\0');
    for (char& byte : text) byte = alphabet[Below(alphabet.size())];
    return text;
  }

  std::string WithOtherDigits(std::string text) {
    for (char& byte : text) {
      if (absl::ascii_isdigit(byte) && Below(3) == 0) byte = static_cast<char>('0' + Below(10));
    }
    return text;
  }

 private:
  std::mt19937 engine_{1};  // NOLINT(cert-msc*): a failure must come again.
};

}  // namespace inferdiag::core
