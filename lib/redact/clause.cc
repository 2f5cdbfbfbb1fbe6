#include "redact/clause.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/text.h"
#include "secrets/given_value.h"
#include "secrets/random_tokens.h"
#include "secrets/secrets.h"

namespace inferdiag::core {
namespace {

bool IsAnyOf(char byte, std::string_view bytes) { return bytes.find(byte) != std::string_view::npos; }

// Arrows, boxes, bars and the mark for a byte that was no UTF-8.
bool IsSymbol(std::string_view character) {
  return character.starts_with('\xE2') || character.starts_with('\xC2') || character.starts_with("\xEF\xB8") ||
         character.starts_with("\xEF\xBF") || character.starts_with("\xEF\xBC") || character.starts_with("\xE3\x80");
}

// A URL and an escaped string spell a space in other ways.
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

// Text outside ASCII as \u5f20, \xe5\xbc or %E5%BC.
bool HasEscapedText(std::string_view atom) {
  return std::ranges::count(atom, '%') > 2 || atom.find("\\u") != std::string_view::npos ||
         atom.find("\\xe") != std::string_view::npos;
}

bool IsCode(std::string_view atom, std::string_view before, std::string_view after) {
  const auto is_hump = [](char one, char next) { return absl::ascii_islower(one) && absl::ascii_isupper(next); };
  return std::ranges::any_of(atom, [](char byte) { return absl::ascii_isdigit(byte) || IsAnyOf(byte, "_/\\.@$#*"); }) ||
         atom.starts_with('-') || std::ranges::adjacent_find(atom, is_hump) != atom.end() || after.starts_with('(') ||
         after.starts_with('=') || after.starts_with("::") || before.ends_with("::");
}

bool IsId(std::string_view atom) {
  constexpr size_t kShortestHash = 24;
  std::string digits(atom);
  if (std::ranges::count(atom, '-') >= 4 && atom.find('/') == std::string_view::npos) std::erase(digits, '-');
  const bool is_uuid = digits.size() >= 32 && std::all_of(digits.end() - 32, digits.end(), absl::ascii_isxdigit);
  if (is_uuid) return true;
  const bool is_name = std::ranges::any_of(atom, absl::ascii_islower) && std::ranges::any_of(atom, absl::ascii_isupper);
  return !is_name && !atom.starts_with("0x") && HoldsLongId(atom, kShortestHash);
}

void AddIds(std::string_view atom, const EngineWords& words, Clause& clause) {
  for (const std::string_view part : Split(atom, '/')) {
    if (IsId(part)) clause.ids.push_back(part);
  }
  // The name of a folder may be random too, and nobody runs a command from a shared report as it stands.
  if (const size_t name = atom.find_first_not_of("/~."); name != std::string_view::npos) {
    const auto is_known = [&](std::string_view word) { return words.Has(word); };
    for (const std::string_view token : FindRandomTokens(atom.substr(name), is_known)) clause.ids.push_back(token);
  }
}

void AddAtom(std::string_view atom, bool is_code, const EngineWords& words, Clause& clause) {
  ++clause.atoms;
  const bool is_ascii = std::ranges::all_of(atom, absl::ascii_isascii);
  const bool is_path = atom.find('/') != std::string_view::npos;
  if (HasEscapedText(atom) && !is_path) clause.unknown.push_back(atom);
  if (is_code && (is_ascii || is_path)) {
    const auto is_unknown = [&](std::string_view word) { return word.size() > 3 && !words.Has(word); };
    clause.has_unknown_name =
        clause.has_unknown_name || (!atom.starts_with(kMaskedPrefix) && std::ranges::any_of(WordsIn(atom), is_unknown));
    AddIds(atom, words, clause);
    clause.last_word = {};
    return;
  }
  bool is_known = true;
  std::string_view before;
  for (const std::string_view word : WordsIn(atom)) {
    if (IsSymbol(word)) continue;
    // One Chinese character says little, so those are known in pairs. One letter is a variable, except for "I".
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
  if (!is_known) clause.unknown.push_back(atom);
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
    const std::string_view atom = line.substr(begin, at - begin);
    AddAtom(atom, IsCode(atom, line.substr(0, begin), line.substr(at)), words, clause);
  }
  clause.text = Trim(line.substr(first, at - first));
  return clause;
}

}  // namespace inferdiag::core
