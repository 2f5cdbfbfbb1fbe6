#include "secrets/secret_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace inferdiag::core {
namespace {

bool IsWordAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

// "X-Api-Key", "apiKey" and "API_KEY_2" all give "api" and "key".
std::vector<std::string> WordsOfName(std::string_view name) {
  std::vector<std::string> words;
  char before = '_';
  for (const char byte : name) {
    const bool begins = !absl::ascii_isalpha(before) || (absl::ascii_islower(before) && absl::ascii_isupper(byte));
    if (absl::ascii_isalpha(byte) && begins) words.emplace_back();
    if (absl::ascii_isalpha(byte)) words.back() += absl::ascii_tolower(byte);
    before = byte;
  }
  return words;
}

bool QualifiesKey(std::string_view word) {
  return IsWordAmong(word, {"access", "account", "admin",      "api",      "app",     "auth",    "bearer",
                            "client", "csrf",    "encryption", "github",   "hf",      "hub",     "license",
                            "master", "private", "refresh",    "security", "session", "signing", "subscription"});
}

bool IsSurelySecret(std::string_view before, std::string_view word) {
  if (word.ends_with('s') && word != "tokens") word.remove_suffix(1);
  for (const std::string_view end :
       {"password", "passwd", "passphrase", "passcode", "secret", "credential", "cookie", "secretkey"}) {
    if (word.ends_with(end)) return true;
  }
  return std::ranges::any_of(std::array<std::string_view, 2>{"key", "token"}, [&](std::string_view end) {
    return word.ends_with(end) && QualifiesKey(word == end ? before : word.substr(0, word.size() - end.size()));
  });
}

}  // namespace

SecretName SecretNameOf(std::string_view name) {
  using enum SecretName::Value;
  std::vector<std::string> words = WordsOfName(name);
  std::erase_if(words, [](const std::string& word) { return IsWordAmong(word, {"nopasswd", "tiktoken"}); });
  // A name with one of these endings gives a secret's location or properties, or an error about it.
  if (words.empty() || IsWordAmong(words.back(), {"dir", "env", "error", "exception", "file", "length", "name", "path",
                                                  "ref", "storage", "type"}))
    return {};
  for (size_t at = 0; at < words.size(); ++at) {
    if (IsSurelySecret(at == 0 ? "" : words[at - 1], words[at])) return {kAlways, true};
  }
  const bool is_variable = std::ranges::none_of(name, absl::ascii_islower);
  const std::string& last = words.back();
  if (IsWordAmong(last, {"pass", "pwd", "pw", "psw", "creds"}))
    return {name == "PWD" ? kNever : kUnlessCount, name != "PWD"};
  if (is_variable && IsWordAmong(last, {"ak", "sk", "pat"})) return {kUnlessCount, true};
  const auto suggests_secret = [](std::string_view word) {
    return word.ends_with("key") || word.ends_with("token") ||
           IsWordAmong(word, {"keys", "auth", "authorization", "jwt"});
  };
  if (suggests_secret(last)) {
    const bool is_bare_token = words.size() == 1 && last == "token";
    return {is_bare_token || (is_variable && name != "KEY") ? kUnlessCount : kIfRandom, true};
  }
  if (std::ranges::any_of(words, suggests_secret)) return {is_variable ? kUnlessCount : kIfRandom, false};
  return {IsWordAmong(last, {"ak", "sk", "sig", "signature", "sessionid"}) ? kIfRandom : kNever, false};
}

}  // namespace inferdiag::core
