#include "secrets/random_tokens.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

namespace inferdiag::core {
namespace {

// Returns the run of bytes from `at` for which `holds` is true. It may be empty.
template <typename Holds>
std::string_view RunAt(std::string_view text, size_t at, Holds holds) {
  text.remove_prefix(at);
  return {text.begin(), std::ranges::find_if_not(text, holds)};
}

constexpr ptrdiff_t kFewestCapitals = 2;  // In a random token.

using IsWord = absl::FunctionRef<bool(std::string_view)>;

bool HasVowels(std::string_view word) {
  const auto is_vowel = [](char it) { return std::string_view("AEIOUaeiouy").find(it) != std::string_view::npos; };
  return 5 * static_cast<size_t>(std::ranges::count_if(word, is_vowel)) >= word.size();
}

// Counts the bytes that are in words of at least `shortest` letters, such as "Graph" or "softmax".
size_t BytesInWords(std::string_view run, IsWord is_word, size_t shortest = 3) {
  size_t bytes = 0;
  for (size_t at = 0; at < run.size(); ++at) {
    const size_t small = RunAt(run, at, absl::ascii_islower).size();
    const size_t capital = at > 0 && absl::ascii_isupper(run[at - 1]) ? 1 : 0;
    const std::string_view part = run.substr(at - capital, small + capital);
    if (part.size() >= shortest && is_word(part)) bytes += part.size();
    at += small;
  }
  return bytes;
}

// Names such as GlmMoeDsaForCausalLM and Ascend910B2C are mostly abbreviations. Few keys are this short, so one real
// word is enough to make a short run a name.
bool IsName(std::string_view run, IsWord is_word) {
  constexpr size_t kLongestShortName = 23;
  return 2 * BytesInWords(run, is_word) >= run.size() ||
         (run.size() <= kLongestShortName && BytesInWords(run, is_word, 4) > 0);
}

bool MixesCasesAndDigits(std::string_view run) {
  constexpr size_t kShortest = 12;
  constexpr size_t kShortestWithoutDigit = 20;
  if (run.size() < (std::ranges::any_of(run, absl::ascii_isdigit) ? kShortest : kShortestWithoutDigit)) return false;
  // Do not count 'x', because a kernel's name has sizes such as 128x64x32.
  const auto lower = std::ranges::count_if(run, [](char it) { return absl::ascii_islower(it) && it != 'x'; });
  if (lower < 3 || std::ranges::count_if(run, absl::ascii_isupper) < kFewestCapitals) return false;
  const auto kind = [](char it) { return absl::ascii_isdigit(it) ? 0 : absl::ascii_isupper(it) ? 1 : 2; };
  size_t changes = 0;
  for (size_t at = 1; at < run.size(); ++at) changes += kind(run[at]) != kind(run[at - 1]) ? 1 : 0;
  return 3 * changes >= run.size();
}

bool JoinsToken(char byte) {
  return absl::ascii_isalnum(byte) || std::string_view("+/_-.~:").find(byte) != std::string_view::npos;
}

// Base64 has '+', '/', '-' or '_' between its runs. So a run that is not a word is joined to a random run next to it.
void AddTokensIn(std::string_view word, IsWord is_known, std::vector<std::string_view>& found) {
  size_t begin = 0;
  bool is_random = false;
  for (size_t at = 0; at <= word.size();) {
    const std::string_view run = RunAt(word, at, absl::ascii_isalnum);
    const bool is_word = run.empty() || 5 * BytesInWords(run, is_known) >= 4 * run.size() ||
                         std::ranges::all_of(run, absl::ascii_islower);
    is_random = is_random || (MixesCasesAndDigits(run) && !IsName(run, is_known));
    const size_t end = at + run.size();
    const bool is_last = is_word || end == word.size() || word[end] == '.' || word[end] == ':';
    if (is_last && std::exchange(is_random, false))
      found.push_back(word.substr(begin, (is_word ? at - 1 : end) - begin));
    at = end + 1;
    if (is_last) begin = at;
  }
}

}  // namespace

bool HoldsLongId(std::string_view text, size_t shortest) {
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view run = RunAt(text, at, absl::ascii_isalnum);
    const auto digits = static_cast<size_t>(std::ranges::count_if(run, absl::ascii_isdigit));
    if (run.size() >= shortest && digits >= 2 && digits < run.size()) return true;
    at += run.size();
  }
  return false;
}

std::vector<std::string_view> FindRandomTokens(std::string_view text) { return FindRandomTokens(text, HasVowels); }

std::vector<std::string_view> FindRandomTokens(std::string_view text, IsWord is_word) {
  constexpr size_t kShortestWord = 12;
  std::vector<std::string_view> found;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view word = RunAt(text, at, JoinsToken);
    at += word.size();
    if (word.size() < kShortestWord || word.find("_Z") != std::string_view::npos) continue;
    if (std::ranges::count_if(word, absl::ascii_isupper) < kFewestCapitals) continue;
    // File paths are skipped, but the path of an HTTP request is not.
    const bool is_path = word.find_first_of("/~.") == 0 && !text.substr(at).starts_with(" HTTP/");
    if (!is_path) AddTokensIn(word, is_word, found);
  }
  return found;
}

}  // namespace inferdiag::core
