#include "mask/engine_words.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

uint32_t HashOfWords(std::string_view first, std::string_view second = {}) {
  std::string text = Lower(first) + ' ' + Lower(second);
  std::erase(text, '\'');
  return static_cast<uint32_t>(StableHash(text));
}

}  // namespace

bool EngineWords::Has(std::string_view word) const { return Has(word, {}); }

bool EngineWords::Has(std::string_view first, std::string_view second) const {
  const uint32_t hash = HashOfWords(first, second);
  return std::ranges::binary_search(hashes_, hash) || learned_.contains(hash);
}

void EngineWords::Learn(std::string_view message) {
  std::vector<uint32_t> hashes;
  AddMessage(message, hashes);
  learned_.insert(hashes.begin(), hashes.end());
}

void EngineWords::AddLinesOfList(std::string_view list, std::vector<uint32_t>& hashes) {
  for (const std::string_view line : Split(list, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string_view> words = Split(line, ' ');
    hashes.push_back(HashOfWords(words.front()));
    for (const std::string_view next : std::span(words).subspan(1)) hashes.push_back(HashOfWords(words.front(), next));
  }
}

void EngineWords::AddMessage(std::string_view message, std::vector<uint32_t>& hashes) {
  std::string_view before;
  for (const std::string_view word : WordsIn(message)) {
    // Some examples of rules are sentences that people wrote, and "I" and "my" must stay unknown.
    if (Lower(word) != "i" && Lower(word) != "my") hashes.push_back(HashOfWords(word));
    if (!before.empty() && word.begin() - before.end() <= 1) hashes.push_back(HashOfWords(before, word));
    before = word;
  }
}

std::vector<std::string> PhrasesInPattern(std::string_view pattern) {
  static const auto& token =
      *new Pattern(R"(\\.|\(\?P<\w+>|\(\?\w*|\[(?:\\.|[^\]])*\]|(?P<phrase>[A-Za-z' \x80-\xFF]+))");
  std::vector<std::string> phrases;
  for (std::optional<Match> match = token.Find(pattern); match; match = token.Find(pattern, match->end)) {
    if (const std::string_view phrase = Trim((*match)["phrase"]); phrase.size() > 1) phrases.emplace_back(phrase);
  }
  return phrases;
}

std::vector<std::string_view> WordsIn(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t at = 0; at < text.size();) {
    size_t end = at + 1;
    if (absl::ascii_isalpha(text[at])) {
      const auto is_apostrophe = [&] {
        return text[end] == '\'' && end + 1 < text.size() && absl::ascii_isalpha(text[end + 1]);
      };
      while (end < text.size() && (absl::ascii_isalpha(text[end]) || is_apostrophe())) ++end;
    } else {
      while (end < text.size() && IsUtf8Continuation(text[end])) ++end;
    }
    if (absl::ascii_isalpha(text[at]) || !absl::ascii_isascii(text[at])) words.push_back(text.substr(at, end - at));
    at = end;
  }
  return words;
}

}  // namespace inferdiag::core
