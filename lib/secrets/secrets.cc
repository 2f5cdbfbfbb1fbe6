#include "secrets/secrets.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <utility>

#include "match/pattern.h"
#include "secrets/given_value.h"
#include "secrets/random_tokens.h"
#include "secrets/secret_names.h"
#include "secrets/secret_shapes.h"

namespace inferdiag::core {
namespace {

using Secrecy = SecretName::Value;

constexpr size_t kShortestId = 12;
// A value is judged by so much of its start, or a line with many names would take time by their square.
constexpr size_t kJudgedBytes = 256;

// How a value is joined to its name.
enum class Joint {
  kNone,
  kEquals,  // Or anything else that only code would write.
  kColon,   // Which a sentence may also have.
  kSpace,
  kNext,  // It is the next item of a list, or on the next line.
};

// Takes the joint off the start of `text`.
Joint TakeJoint(std::string_view& text) {
  // Most mentions of a token or a key are followed by another word, and those need no pattern.
  if (text.empty() || std::string_view("=:, \n>\\\"'\xEF").find(text.front()) == std::string_view::npos)
    return Joint::kNone;
  static const auto& joint = *new Pattern(
      R"((?:\\*["']\]?)?(?:(?P<equals>\s+value: +|, *\\*["']value\\*["']: *| *(?:=>?|:=) *|>)|(?P<colon>(?: provided| I[Dd])? ?: *|\xEF\xBC\x9A| is +))"
      R"(|,? *\\?\n\s*(?:- +)?|, *| +))");
  const std::optional<Match> match = joint.MatchStartOf(text);
  if (!match) return Joint::kNone;
  const bool ends_quote = !OpeningQuote(text).empty();
  const std::string_view taken = text.substr(0, match->end);
  text.remove_prefix(match->end);
  // "TOKEN= other" sets nothing.
  if (taken.starts_with("= ") && OpeningQuote(text).empty()) return Joint::kNone;
  // Without its closing tag, <token> is a placeholder.
  if (taken == ">" && !ValueAtStartOf(text.substr(0, kJudgedBytes)).rest.starts_with("</")) return Joint::kNone;
  if (!(*match)["equals"].empty()) return Joint::kEquals;
  if (!(*match)["colon"].empty()) return ends_quote ? Joint::kEquals : Joint::kColon;
  return taken.find_first_of(",\n") == std::string_view::npos ? Joint::kSpace : Joint::kNext;
}

bool IsPlaceholder(std::string_view value) {
  static const auto& pattern =
      *new Pattern(R"((?i)none|null|nil|true|false|empty|[[:punct:] ]*|<[\w -]*>?|(?-i)\$(?:[A-Z_][A-Z\d_]*|[({].*)|)"
                   R"((?:self|args|config|settings|os|envs?|kwargs)\.\w.*|str|Optional\[.*)");
  return pattern.MatchesAllOf(value);
}

// Whether it is a word of the sentence that the name is in, or the next flag.
bool IsNoValue(const GivenValue& value, Joint joint, std::string_view name) {
  if (value.form != GivenValue::Form::kBare || joint == Joint::kEquals) return false;
  static const auto& no_argument = *new Pattern(
      R"(-.*|is|was|are|to|and|or|for|in|if|of|on|with|when|must|should|not|flag|option|argument|)"
      R"(required|missing|invalid|incorrect|wrong|valid|expired|set|needed|[A-Z_]*(?:KEY|TOKEN|PASSWORD))");
  static const auto& words = *new Pattern(R"([A-Za-z]+ [a-z].*)");
  if (no_argument.MatchesAllOf(value.text)) return true;
  return !name.starts_with('-') && words.MatchesAllOf({value.text.data(), value.text.size() + value.rest.size()});
}

bool IsSecretValue(std::string_view name, Secrecy secrecy, Joint joint, const GivenValue& value) {
  constexpr size_t kLongestCount = 7;
  const bool is_prose = joint != Joint::kEquals && value.form == GivenValue::Form::kBare && !name.starts_with('-');
  // Between a word and the next there is a space too. A Dockerfile's ENV and a .netrc have only that.
  if (joint == Joint::kSpace && !name.starts_with('-')) {
    const bool is_word = value.form == GivenValue::Form::kBare && std::ranges::none_of(value.text, absl::ascii_isdigit);
    if (is_word || secrecy != Secrecy::kAlways) secrecy = Secrecy::kIfRandom;
  }
  if (secrecy == Secrecy::kUnlessCount && is_prose && std::ranges::any_of(name, absl::ascii_islower))
    secrecy = Secrecy::kIfRandom;
  if (secrecy == Secrecy::kIfRandom) {
    return value.text.find_first_of("./ ") == std::string_view::npos && HoldsLongId(value.text, kShortestId);
  }
  if (value.form == GivenValue::Form::kBracketed && OpeningQuote(value.text).empty()) return false;
  if (value.text == name || IsPlaceholder(value.text) || IsNoValue(value, joint, name)) return false;
  const bool is_count =
      value.text.size() <= kLongestCount && value.text.find_first_not_of("-.0123456789") == std::string_view::npos;
  return secrecy == Secrecy::kAlways || !(is_count || value.text.find_first_of("<[") == 0);
}

// vLLM's --api-key takes several. A word that is no flag after the first may also be the model, which has a slash.
void AddFurtherKeys(std::string_view rest, std::vector<std::string_view>& found) {
  for (;;) {
    rest.remove_prefix(OpeningQuote(rest).size());
    if (rest.starts_with(", ") && !OpeningQuote(rest.substr(2)).empty()) rest.remove_prefix(1);
    if (!rest.starts_with(' ')) return;
    const GivenValue value = ValueAtStartOf(rest.substr(1));
    const bool is_other =
        value.text.find_first_of("-/|&<>\\$#(") == 0 || value.text.find_first_of("/>") != std::string_view::npos;
    if (value.form == GivenValue::Form::kBracketed || value.text.empty() || is_other ||
        IsNoValue(value, Joint::kSpace, "-"))
      return;
    found.push_back(value.text);
    rest = value.rest;
  }
}

// Far cheaper than SecretNameOf(), and true of every name for which that has anything to say.
bool MayNameSecret(std::string_view name) {
  const std::string lower = Lower(name);
  constexpr std::array kParts = {"key",  "token", "pass", "secret", "cred", "cookie",
                                 "auth", "jwt",   "pw",   "psw",    "sig",  "sessionid"};
  return std::ranges::any_of(kParts, [&](const char* part) { return lower.find(part) != std::string::npos; }) ||
         lower.ends_with("sk") || lower.ends_with("ak") || lower.ends_with("pat");
}

// As in "one token needs 2 KiB". Seeing that without a pattern saves most reports from compiling any.
bool GoesOnAsSentence(std::string_view rest) {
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
    const bool is_stand_in = name.find(kMaskedSecret) != std::string_view::npos;
    Secrecy secrecy = !is_stand_in && MayNameSecret(name) ? SecretNameOf(name).is_secret : Secrecy::kNever;
    // "API key" and "access token" are names too.
    const std::string_view earlier = std::exchange(last_name, name);
    if (secrecy != Secrecy::kNever && before == " " && IsNameOfTwoWords(earlier, name)) secrecy = Secrecy::kAlways;
    if (secrecy == Secrecy::kNever || (closes_tag && text.starts_with('>'))) continue;
    if (secrecy != Secrecy::kAlways && !name.starts_with('-') && GoesOnAsSentence(text)) continue;
    std::string_view rest = text;
    Joint joint = TakeJoint(rest);
    if (joint == Joint::kNext) {
      // After a name in a list comes another name, unless the two are a pair or a flag and its value.
      const bool begins_pair = before.find('(') != std::string_view::npos && !OpeningQuote(text).empty();
      if (!name.starts_with('-') && !begins_pair) secrecy = Secrecy::kIfRandom;
      joint = Joint::kSpace;
    }
    if (joint == Joint::kNone || !IsSecretValue(name, secrecy, joint, ValueAtStartOf(rest.substr(0, kJudgedBytes))))
      continue;
    const GivenValue value = ValueAtStartOf(rest);
    found.push_back(value.text);
    if (joint == Joint::kSpace && name.starts_with("--api")) AddFurtherKeys(value.rest, found);
    text = {found.back().end(), text.end()};
  }
}

}  // namespace

bool IsSecretName(std::string_view name) { return MayNameSecret(name) && SecretNameOf(name).is_last_word; }

bool IsSecret(std::string_view name, std::string_view value) {
  return IsSecretName(name) || !FindSecrets(std::string(name).append("=").append(value)).empty();
}

std::vector<std::string_view> FindSecrets(std::string_view text) {
  std::vector<std::string_view> found = FindSecretShapes(text);
  AddNamedSecrets(text, found);
  for (const std::string_view token : FindRandomTokens(text)) found.push_back(token);
  std::erase_if(found, [](std::string_view it) {
    return it.empty() || (it.starts_with(kMaskedPrefix) && std::ranges::none_of(it, absl::ascii_islower));
  });
  std::ranges::sort(found, {}, [](std::string_view it) { return it.data(); });
  std::vector<std::string_view> united;
  for (const std::string_view it : found) {
    if (united.empty() || it.begin() > united.back().end()) {
      united.push_back(it);
    } else {
      united.back() = {united.back().begin(), std::max(united.back().end(), it.end())};
    }
  }
  return united;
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
