#pragma once

#include <string_view>

namespace inferdiag::core {

// What the name of a flag, a variable or a member says of its value.
struct SecretName {
  // An engine's "token" is more often a piece of text, and its "key" a tensor's name.
  enum class Value { kNever, kIfRandom, kUnlessCount, kAlways };

  Value is_secret = Value::kNever;
  bool is_last_word = false;  // As in API_KEY, and not in KEY_FILE.
};

SecretName SecretNameOf(std::string_view name);

}  // namespace inferdiag::core
