#pragma once

#include <string_view>

namespace inferdiag::core {

// What the name of a flag, a variable or a JSON member says about its value:
//
//   --api-key, password   kAlways        any value is a secret
//   WANDB_KEY, token      kUnlessCount   a secret, unless the value is a small number
//   key, eos_token        kIfRandom      a secret only if the value looks random
//   KEY_FILE, port        kNever
struct SecretName {
  // In an engine's log, a "token" is usually a piece of text, and a "key" is usually the name of a tensor.
  enum class Value { kNever, kIfRandom, kUnlessCount, kAlways };

  Value is_secret = Value::kNever;
  bool is_last_word = false;  // The name ends with the secret word, as API_KEY does and KEY_ID does not.
};

SecretName SecretNameOf(std::string_view name);

}  // namespace inferdiag::core
