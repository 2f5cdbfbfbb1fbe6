#include "mask/clause.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/text.h"
#include "secrets/assigned_value.h"
#include "secrets/random_tokens.h"
#include "secrets/secrets.h"

namespace inferdiag::core {
namespace {

bool IsAnyOf(char byte, std::string_view bytes) { return bytes.find(byte) != std::string_view::npos; }

// Arrows, box drawing, progress bars, full-width punctuation, and the replacement character for invalid UTF-8.
bool IsSymbol(std::string_view character) {
  return character.starts_with('\xE2') || character.starts_with('\xC2') || character.starts_with("\xEF\xB8") ||
         character.starts_with("\xEF\xBF") || character.starts_with("\xEF\xBC") || character.starts_with("\xE3\x80");
}

// Returns the length of the space at `at`, or 0. URLs write a space as %20 or +, and escaped strings have \n and \t.
size_t SpaceAt(std::string_view line, size_t at) {
  const std::string_view rest = line.substr(at);
  if (rest.starts_with("%20")) return 3;
  if (rest.starts_with("\\n") || rest.starts_with("\\t")) return 2;
  const bool joins_words =
      rest.size() > 1 && rest[0] == '+' && at > 0 && absl::ascii_isalpha(line[at - 1]) && absl::ascii_isalpha(rest[1]);
  return rest.starts_with(' ') || rest.starts_with('\t') || joins_words ? 1 : 0;
}

bool EndsClause(std::string_view line, size_t at) {
  const bool ends_sentence = line[at] == '.' && (at + 1 == line.size() || line[at + 1] == ' ');
  return ends_sentence || IsAnyOf(line[at], ":,;=()[]{}|!?<>&`") || OpensQuote(line, at);
}

// Whether the token has escaped non-ASCII text, such as \u5f20, \xe5\xbc or %E5%BC.
bool HasEscapedText(std::string_view token) {
  return std::ranges::count(token, '%') > 2 || token.find("\\u") != std::string_view::npos ||
         token.find("\\xe") != std::string_view::npos;
}

bool IsCode(std::string_view token, std::string_view before, std::string_view after) {
  const auto is_camel_case = [](char one, char next) { return absl::ascii_islower(one) && absl::ascii_isupper(next); };
  return std::ranges::any_of(token,
                             [](char byte) { return absl::ascii_isdigit(byte) || IsAnyOf(byte, "_/\\.@$#*"); }) ||
         token.starts_with('-') || std::ranges::adjacent_find(token, is_camel_case) != token.end() ||
         after.starts_with('(') || after.starts_with('=') || after.starts_with("::") || before.ends_with("::");
}

bool IsId(std::string_view token) {
  constexpr size_t kShortestHash = 24;
  std::string digits(token);
  if (std::ranges::count(token, '-') >= 4 && token.find('/') == std::string_view::npos) std::erase(digits, '-');
  const bool is_uuid = digits.size() >= 32 && std::all_of(digits.end() - 32, digits.end(), absl::ascii_isxdigit);
  if (is_uuid) return true;
  const bool is_name =
      std::ranges::any_of(token, absl::ascii_islower) && std::ranges::any_of(token, absl::ascii_isupper);
  return !is_name && !token.starts_with("0x") && HoldsLongId(token, kShortestHash);
}

void AddIds(std::string_view token, const EngineWords& words, Clause& clause) {
  for (const std::string_view part : Split(token, '/')) {
    if (IsId(part)) clause.ids.push_back(part);
  }
  // Random folder names are masked here too. That can break a path, but nobody runs a shared report's commands
  // unchanged.
  if (const size_t name = token.find_first_not_of("/~."); name != std::string_view::npos) {
    const auto is_known = [&](std::string_view word) { return words.Has(word); };
    for (const std::string_view id : FindRandomTokens(token.substr(name), is_known)) clause.ids.push_back(id);
  }
}

void AddToken(std::string_view token, bool is_code, const EngineWords& words, Clause& clause) {
  ++clause.tokens;
  const bool is_ascii = std::ranges::all_of(token, absl::ascii_isascii);
  const bool is_path = token.find('/') != std::string_view::npos;
  if (HasEscapedText(token) && !is_path) clause.unknown.push_back(token);
  if (is_code && (is_ascii || is_path)) {
    const auto is_unknown = [&](std::string_view word) { return word.size() > 3 && !words.Has(word); };
    clause.has_unknown_name = clause.has_unknown_name ||
                              (!token.starts_with(kMaskedPrefix) && std::ranges::any_of(WordsIn(token), is_unknown));
    AddIds(token, words, clause);
    clause.last_word = {};
    return;
  }
  bool is_known = true;
  std::string_view before;
  for (const std::string_view word : WordsIn(token)) {
    if (IsSymbol(word)) continue;
    // A single Chinese character says little, so characters are looked up in pairs. A single letter is taken to be a
    // variable, except for "I".
    const bool is_letter = word.size() == 1 && word != "I";
    const bool follows_character = !before.empty() && before.end() == word.begin() &&
                                   !absl::ascii_isascii(word.front()) && !absl::ascii_isascii(before.front());
    is_known = is_known && (is_letter || (follows_character ? words.Has(before, word) : words.Has(word)));
    if (before.empty() && !clause.last_word.empty()) {
      ++clause.pairs;
      clause.known_pairs += words.Has(clause.last_word, word) ? 1 : 0;
    }
    before = word;
  }
  clause.last_word = before;
  if (!is_known) clause.unknown.push_back(token);
}

}  // namespace

bool OpensQuote(std::string_view line, size_t at) {
  if (OpeningQuote(line.substr(at)).empty()) return false;
  const bool has_prefix = at > 0 && IsAnyOf(line[at - 1], "bfru") && (at == 1 || !absl::ascii_isalnum(line[at - 2]));
  return line[at] != '\'' || at == 0 || has_prefix || !absl::ascii_isalnum(line[at - 1]);
}

Clause ReadClause(std::string_view line, size_t& at, const EngineWords& words) {
  Clause clause;
  const size_t first = at;
  while (at < line.size() && !EndsClause(line, at)) {
    if (const size_t space = SpaceAt(line, at)) {
      at += space;
      continue;
    }
    const size_t begin = at;
    while (at < line.size() && !EndsClause(line, at) && SpaceAt(line, at) == 0) ++at;
    const std::string_view token = line.substr(begin, at - begin);
    AddToken(token, IsCode(token, line.substr(0, begin), line.substr(at)), words, clause);
  }
  clause.text = Trim(line.substr(first, at - first));
  return clause;
}

}  // namespace inferdiag::core
