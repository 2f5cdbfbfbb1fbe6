#include "secrets/secrets.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "match/pattern.h"
#include "secrets/assigned_value.h"
#include "secrets/keyword_set.h"
#include "secrets/random_tokens.h"
#include "secrets/secret_names.h"
#include "secrets/secret_patterns.h"

namespace inferdiag::core {
namespace {

using Secrecy = SecretName::Value;

constexpr size_t kShortestId = 12;
// Only this much of a value is examined. Otherwise a line with many names would take quadratic time.
constexpr size_t kExaminedBytes = 256;

// What comes between a name and its value.
enum class Separator {
  kNone,
  kEquals,  // "=", or anything else that appears only in code.
  kColon,   // ":" or "is", which also appear in sentences.
  kSpace,
  kNext,  // The value is the next item of a list, or is on the next line.
};

// Removes the separator from the start of `text`, and returns its kind.
Separator TakeSeparator(std::string_view& text) {
  // Check the first byte, so that the pattern is compiled only if it can match.
  if (text.empty() || std::string_view("=:, \n>\\\"'\xEF").find(text.front()) == std::string_view::npos)
    return Separator::kNone;
  static const auto& separator = *new Pattern(
      R"((?:\\*["']\]?)?(?:(?P<equals>\s+value: +|, *\\*["']value\\*["']: *| *(?:=>?|:=) *|>)|(?P<colon>(?: provided| I[Dd])? ?: *|\xEF\xBC\x9A| is +))"
      R"(|,? *\\?\n\s*(?:- +)?|, *| +))");
  const std::optional<Match> match = separator.MatchStartOf(text);
  if (!match) return Separator::kNone;
  const bool ends_quote = !OpeningQuote(text).empty();
  const std::string_view taken = text.substr(0, match->end);
  text.remove_prefix(match->end);
  // "TOKEN= other" sets nothing.
  if (taken.starts_with("= ") && OpeningQuote(text).empty()) return Separator::kNone;
  // Without its closing tag, <token> is a placeholder.
  if (taken == ">" && !ValueAtStartOf(text.substr(0, kExaminedBytes)).rest.starts_with("</")) return Separator::kNone;
  if (!(*match)["equals"].empty()) return Separator::kEquals;
  if (!(*match)["colon"].empty()) return ends_quote ? Separator::kEquals : Separator::kColon;
  return taken.find_first_of(",\n") == std::string_view::npos ? Separator::kSpace : Separator::kNext;
}

bool IsDummyValue(std::string_view value) {
  static const auto& pattern =
      *new Pattern(R"((?i)none|null|nil|true|false|empty|[[:punct:] ]*|<[\w -]*>?|(?-i)\$(?:[A-Z_][A-Z\d_]*|[({].*)|)"
                   R"((?:self|args|config|settings|os|envs?|kwargs)\.\w.*|str|Optional\[.*)");
  return pattern.MatchesAllOf(value);
}

// Whether the supposed value is really the next word of a sentence ("--api-key is required"), or the next flag.
bool IsWordOrFlag(const AssignedValue& value, Separator separator, std::string_view name) {
  if (value.form != AssignedValue::Form::kBare || separator == Separator::kEquals) return false;
  static const auto& no_argument = *new Pattern(
      R"(-.*|is|was|are|to|and|or|for|in|if|of|on|with|when|must|should|not|flag|option|argument|)"
      R"(required|missing|invalid|incorrect|wrong|valid|expired|set|needed|[A-Z_]*(?:KEY|TOKEN|PASSWORD))");
  static const auto& words = *new Pattern(R"([A-Za-z]+ [a-z].*)");
  if (no_argument.MatchesAllOf(value.text)) return true;
  return !name.starts_with('-') && words.MatchesAllOf({value.text.data(), value.text.size() + value.rest.size()});
}

bool IsSecretValue(std::string_view name, Secrecy secrecy, Separator separator, const AssignedValue& value) {
  constexpr size_t kLongestCount = 7;
  const bool is_prose =
      separator != Separator::kEquals && value.form == AssignedValue::Form::kBare && !name.starts_with('-');
  // A space is weak evidence, because it also separates the words of a sentence. But it is the only separator in a
  // Dockerfile's ENV and in a .netrc file.
  if (separator == Separator::kSpace && !name.starts_with('-')) {
    const bool is_word =
        value.form == AssignedValue::Form::kBare && std::ranges::none_of(value.text, absl::ascii_isdigit);
    if (is_word || secrecy != Secrecy::kAlways) secrecy = Secrecy::kIfRandom;
  }
  if (secrecy == Secrecy::kUnlessCount && is_prose && std::ranges::any_of(name, absl::ascii_islower))
    secrecy = Secrecy::kIfRandom;
  if (secrecy == Secrecy::kIfRandom) {
    return value.text.find_first_of("./ ") == std::string_view::npos && HoldsLongId(value.text, kShortestId);
  }
  if (value.form == AssignedValue::Form::kBracketed && OpeningQuote(value.text).empty()) return false;
  if (value.text == name || IsDummyValue(value.text) || IsWordOrFlag(value, separator, name)) return false;
  const bool is_count =
      value.text.size() <= kLongestCount && value.text.find_first_not_of("-.0123456789") == std::string_view::npos;
  return secrecy == Secrecy::kAlways || !(is_count || value.text.find_first_of("<[") == 0);
}

// vLLM's --api-key takes several keys. They end at the next flag, or at a word with a slash, which may be the model.
void AddFurtherKeys(std::string_view rest, std::vector<std::string_view>& found) {
  for (;;) {
    rest.remove_prefix(OpeningQuote(rest).size());
    if (rest.starts_with(", ") && !OpeningQuote(rest.substr(2)).empty()) rest.remove_prefix(1);
    if (!rest.starts_with(' ')) return;
    const AssignedValue value = ValueAtStartOf(rest.substr(1));
    const bool is_other =
        value.text.find_first_of("-/|&<>\\$#(") == 0 || value.text.find_first_of("/>") != std::string_view::npos;
    if (value.form == AssignedValue::Form::kBracketed || value.text.empty() || is_other ||
        IsWordOrFlag(value, Separator::kSpace, "-"))
      return;
    found.push_back(value.text);
    rest = value.rest;
  }
}

// A quick test that is true for every name that SecretNameOf() would recognise.
bool MayNameSecret(std::string_view name) {
  static const auto& parts = *new KeywordSet(
      {"key", "token", "pass", "secret", "cred", "cookie", "auth", "jwt", "pw", "psw", "sig", "sessionid"});
  if (parts.FlagsIn(name) != 0) return true;
  const std::string end = Lower(name.substr(name.size() - std::min<size_t>(name.size(), 3)));
  return end.ends_with("sk") || end.ends_with("ak") || end == "pat";
}

// Whether a sentence continues after the name, as in "one token needs 2 KiB". With this test, most reports need no
// pattern to be compiled.
bool ContinuesAsSentence(std::string_view rest) {
  constexpr size_t kNextWordsBytes = 80;
  if (rest.starts_with(',')) rest.remove_prefix(1);
  return rest.size() > 1 && rest[0] == ' ' && absl::ascii_isalpha(rest[1]) &&
         !HoldsLongId(rest.substr(0, kNextWordsBytes), kShortestId);
}

bool IsNameOfTwoWords(std::string_view first, std::string_view second) {
  const std::string last = Lower(second);
  return (last == "key" || last == "token") && !first.starts_with('-') &&
         SecretNameOf(std::string(first) + "_" + last).is_secret == Secrecy::kAlways;
}

void AddNamedSecrets(std::string_view text, std::vector<std::string_view>& found) {
  const auto is_in_name = [](char byte) { return absl::ascii_isalnum(byte) || byte == '_' || byte == '-'; };
  for (std::string_view last_name; !text.empty();) {
    const auto* const begin = std::ranges::find_if(text, is_in_name);
    const std::string_view name(begin, std::find_if_not(begin, text.end(), is_in_name));
    const std::string_view before(text.begin(), begin);
    const bool closes_tag = before.ends_with('/');
    text = {name.end(), text.end()};
    const bool is_placeholder = name.find(kMaskedSecret) != std::string_view::npos;
    Secrecy secrecy = !is_placeholder && MayNameSecret(name) ? SecretNameOf(name).is_secret : Secrecy::kNever;
    // "API key" and "access token" are names too.
    const std::string_view earlier = std::exchange(last_name, name);
    if (secrecy != Secrecy::kNever && before == " " && IsNameOfTwoWords(earlier, name)) secrecy = Secrecy::kAlways;
    if (secrecy == Secrecy::kNever || (closes_tag && text.starts_with('>'))) continue;
    if (secrecy != Secrecy::kAlways && !name.starts_with('-') && ContinuesAsSentence(text)) continue;
    std::string_view rest = text;
    Separator separator = TakeSeparator(rest);
    if (separator == Separator::kNext) {
      // In a list, a name is usually followed by another name. The exceptions are a flag and its value, and a pair such
      // as ("password", "x").
      const bool begins_pair = before.find('(') != std::string_view::npos && !OpeningQuote(text).empty();
      if (!name.starts_with('-') && !begins_pair) secrecy = Secrecy::kIfRandom;
      separator = Separator::kSpace;
    }
    if (separator == Separator::kNone ||
        !IsSecretValue(name, secrecy, separator, ValueAtStartOf(rest.substr(0, kExaminedBytes))))
      continue;
    const AssignedValue value = ValueAtStartOf(rest);
    found.push_back(value.text);
    if (separator == Separator::kSpace && name.starts_with("--api")) AddFurtherKeys(value.rest, found);
    text = {found.back().end(), text.end()};
  }
}

}  // namespace

bool IsSecretName(std::string_view name) { return MayNameSecret(name) && SecretNameOf(name).is_last_word; }

bool IsSecret(std::string_view name, std::string_view value) {
  return IsSecretName(name) || !FindSecrets(std::string(name).append("=").append(value)).empty();
}

std::vector<std::string_view> FindSecrets(std::string_view text) {
  std::vector<std::string_view> found = FindSecretsByPattern(text);
  AddNamedSecrets(text, found);
  for (const std::string_view token : FindRandomTokens(text)) found.push_back(token);
  std::erase_if(found, [](std::string_view it) {
    return it.empty() || (it.starts_with(kMaskedPrefix) && std::ranges::none_of(it, absl::ascii_islower));
  });
  std::ranges::sort(found, {}, [](std::string_view it) { return it.data(); });
  std::vector<std::string_view> merged;
  for (const std::string_view it : found) {
    if (merged.empty() || it.begin() > merged.back().end()) {
      merged.push_back(it);
    } else {
      merged.back() = {merged.back().begin(), std::max(merged.back().end(), it.end())};
    }
  }
  return merged;
}

std::string WithoutSecrets(std::string_view text) {
  std::string masked;
  const char* done = text.begin();
  for (const std::string_view secret : FindSecrets(text)) {
    masked.append(done, secret.begin()).append(kMaskedSecret);
    done = secret.end();
  }
  return masked.append(done, text.end());
}

}  // namespace inferdiag::core
