#include "mask/masked_texts.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/text.h"

namespace inferdiag::core {
namespace {

constexpr size_t kKeyBytes = 3;
// The limit for one key. Without it, a triage with many groups would take quadratic time.
constexpr size_t kMostStarts = 256;

bool IsBetweenWords(std::string_view text, size_t at) {
  if (at == 0 || at >= text.size()) return true;
  return !IsUtf8Continuation(text[at]) && !(absl::ascii_isalnum(text[at - 1]) && absl::ascii_isalnum(text[at]));
}

bool BeginsWord(std::string_view text, size_t at) {
  return IsBetweenWords(text, at) && (absl::ascii_isalnum(text[at]) || !absl::ascii_isascii(text[at]));
}

}  // namespace

void MaskedTexts::Add(Sensitive::Kind kind, std::string_view text) {
  const std::string_view kept = texts_.emplace_back(text);
  for (size_t at = 0; at + kKeyBytes <= kept.size(); ++at) {
    if (at > 0 && !BeginsWord(kept, at)) continue;
    std::vector<Start>& starts = starts_[kept.substr(at, kKeyBytes)];
    if (starts.size() < kMostStarts) starts.push_back({kind, kept.substr(at), at == 0});
  }
}

bool MaskedTexts::IsDistinctivePiece(std::string_view piece) const {
  constexpr size_t kDistinctiveWords = 5;
  constexpr ptrdiff_t kDistinctiveDigits = 7;
  const std::vector<std::string_view> words = WordsIn(piece);
  const auto is_unknown = [&](std::string_view word) {
    return absl::ascii_isascii(word.front()) && !words_->Has(word);
  };
  return words.size() >= kDistinctiveWords || std::ranges::any_of(words, is_unknown) ||
         std::ranges::count_if(piece, absl::ascii_isdigit) >= kDistinctiveDigits;
}

std::vector<Sensitive> MaskedTexts::FindIn(std::string_view sentence) const {
  std::vector<Sensitive> found;
  for (size_t at = 0; at + kKeyBytes <= sentence.size(); ++at) {
    const auto starts = IsBetweenWords(sentence, at) ? starts_.find(sentence.substr(at, kKeyBytes)) : starts_.end();
    if (starts == starts_.end()) continue;
    Sensitive longest{.begin = at, .end = at};
    for (const Start& start : starts->second) {
      const std::string_view rest = sentence.substr(at);
      size_t size = std::ranges::mismatch(rest, start.rest).in1 - rest.begin();
      // A shortened title ends with "...", which may be in the middle of a word.
      const bool is_cut = rest.substr(size).starts_with("...");
      while (!IsBetweenWords(rest, size) || (!is_cut && !IsBetweenWords(start.rest, size))) --size;
      const std::string_view piece = Trim(rest.substr(0, size), " ");
      const bool is_whole = start.is_first && (size == start.rest.size() || is_cut);
      if (at + piece.size() > longest.end && (is_whole || IsDistinctivePiece(piece)))
        longest = {start.kind, at, at + piece.size()};
    }
    if (longest.end == at) continue;
    found.push_back(longest);
    at = longest.end - 1;
  }
  return found;
}

}  // namespace inferdiag::core
