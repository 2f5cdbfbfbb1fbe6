#pragma once

#include <string>
#include <string_view>
#include <vector>

// The one definition of a secret: a key, a token, a password or a cookie. docs/sharing.md describes it.
namespace inferdiag::core {

// What stands in for something that is hidden starts with this, and is not itself hidden.
inline constexpr std::string_view kMaskedPrefix = "MASKED_";
inline constexpr std::string_view kMaskedSecret = "MASKED_SECRET";

// Whether a setting of this name may hold a secret, so that it is better not kept at all.
bool IsSecretName(std::string_view name);
// Likewise, or the value shows that it is one.
bool IsSecret(std::string_view name, std::string_view value);

// Views into `text`, which may have any number of lines. They are in order, and apart.
std::vector<std::string_view> FindSecrets(std::string_view text);
std::string WithoutSecrets(std::string_view text);

}  // namespace inferdiag::core
