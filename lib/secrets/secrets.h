#pragma once

#include <string>
#include <string_view>
#include <vector>

// Finds secrets: keys, tokens, passwords and cookies. This is the only definition of a secret in the library, and
// docs/sharing.md describes it for users. A secret is found in one of three ways:
//
//   HF_TOKEN=sesame vllm serve m --api-key hunter2   by the name before it     secret_names.h
//   connecting to redis://bob:hunter2@db:6379        by a known pattern        secret_patterns.h
//   the server rejected Zq7xW2pLk9vB                 because it looks random   random_tokens.h
//
// Engines use the words "token" and "key" for other things too. Much of this code exists to leave text such as
// max_tokens=16, eos_token='</s>' and key=model.layers.0 unmasked.
namespace inferdiag::core {

// Every placeholder starts with kMaskedPrefix. A placeholder is never masked again.
inline constexpr std::string_view kMaskedPrefix = "MASKED_";
inline constexpr std::string_view kMaskedSecret = "MASKED_SECRET";

// Whether a setting with this name may hold a secret. Callers do not store such a setting at all.
bool IsSecretName(std::string_view name);
// Whether either the name or the value shows that a setting is a secret.
bool IsSecret(std::string_view name, std::string_view value);

// Returns views into `text`, sorted and not overlapping. `text` may have many lines.
std::vector<std::string_view> FindSecrets(std::string_view text);
// Returns `text` with kMaskedSecret in place of each secret.
std::string WithoutSecrets(std::string_view text);

}  // namespace inferdiag::core
