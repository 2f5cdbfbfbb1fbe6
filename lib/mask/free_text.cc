#include "mask/free_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "base/text.h"
#include "mask/clause.h"
#include "match/pattern.h"
#include "secrets/assigned_value.h"

namespace inferdiag::core {
namespace {

constexpr int kDeepestQuote = 4;

// After one of these words, quoted text is a name in the code or the model, as in: no attribute 'rope_theta'.
bool IntroducesName(std::string_view word) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"architecture", "argument", "attribute", "backend",   "class",  "command", "device",
       "dtype",        "function", "kernel",    "method",    "module", "name",    "named",
       "operator",     "option",   "package",   "parameter", "type",   "variable"});
  return std::ranges::count(kWords, Lower(word)) > 0;
}

// A number long enough to be a telephone, account or card number.
bool IsLongNumber(std::string_view text) {
  constexpr ptrdiff_t kFewestDigits = 9;
  return text.find_first_not_of("0123456789+-() ") == std::string_view::npos &&
         std::ranges::count_if(text, absl::ascii_isdigit) >= kFewestDigits;
}

// Whether the text has a comparison, as the condition of a failed assertion does.
bool HasComparison(std::string_view text) {
  return std::ranges::any_of(std::array{" == ", " != ", " <= ", " >= ", " < ", " > "},
                             [&](const char* sign) { return text.find(sign) != std::string_view::npos; });
}

// Whether a list of numbers is sorted, up or down. A list of batch sizes is sorted, and a list of token ids is not.
bool IsSortedList(std::string_view list) {
  std::vector<std::pair<size_t, std::string_view>> numbers;
  for (const std::string_view number : Split(list, ',')) numbers.emplace_back(Trim(number).size(), Trim(number));
  return std::ranges::is_sorted(numbers) || std::ranges::is_sorted(numbers, std::greater());
}

class FreeTextFinder {
 public:
  FreeTextFinder(std::string_view text, TextKind kind, const EngineWords& words, std::string_view matched)
      : text_(text), kind_(kind), words_(words), matched_(matched) {}

  std::vector<Sensitive> Find() && {
    static const auto& frame =
        *new Pattern(R"re(^ *(?:File "[^"]*", line \d+|File \S+\.py:\d+, in |frame #\d+: |#\d+ +0x))re");
    bool is_source = false;
    for (const std::string_view line : Split(text_, '\n')) {
      const bool is_frame = frame.OccursIn(line);
      // Under each frame of a traceback, Python prints a line of source code.
      const bool is_code = is_frame || (is_source && !BeginsWithError(line)) || kind_ == TextKind::kLaunch;
      const size_t before = found_.size();
      const Counts counts = Read(line, is_code, 0);
      if (kind_ == TextKind::kContext && !is_code && counts.known_pairs == 0 && counts.has_unknown &&
          !BeginsWithError(line)) {
        found_.resize(before);
        Mask(line);
      }
      is_source = is_frame && line.find("File \"") != std::string_view::npos;
    }
    MaskListsOfIds();
    return std::move(found_);
  }

 private:
  struct Counts {
    int known_pairs = 0;
    int tokens = 0;
    bool has_unknown = false;
  };

  static bool BeginsWithError(std::string_view line) {
    const std::string_view name = line.substr(0, line.find(':'));
    return name.find(' ') == std::string_view::npos && (name.ends_with("Error") || name.ends_with("Exception"));
  }

  void Mask(std::string_view part, Sensitive::Kind kind = Sensitive::Kind::kText) {
    if (!Trim(part).empty()) found_.push_back(Sensitive::At(kind, text_, Trim(part)));
  }

  // A list of token ids can be decoded to the prompt.
  void MaskListsOfIds() {
    if (kind_ == TextKind::kLaunch || std::ranges::count(text_, ',') < 8) return;
    static const auto& list = *new Pattern(R"(\d+(?:, +\d+){8,})");
    for (std::optional<Match> match = list.Find(text_); match; match = list.Find(text_, match->end)) {
      const std::string_view numbers = text_.substr(match->begin, match->end - match->begin);
      if (!IsSortedList(numbers)) Mask(numbers);
    }
  }

  // Reads one line, or the text inside one pair of quotes, and masks the free text in it.
  Counts Read(std::string_view part, bool is_code, int depth) {
    Counts counts;
    // The start of the open run of free text. A clause that is surely the engine's ends the run.
    const char* free_text = nullptr;
    bool is_strict = depth > 0 || kind_ == TextKind::kContext;
    for (size_t at = 0; at < part.size();) {
      const Clause clause = ReadClause(part, at, words_);
      if (free_text != nullptr && IsSurelyFromEngine(clause)) {
        Mask(Trim({std::exchange(free_text, nullptr), clause.text.begin()}, " :,;.([`]"));
        is_strict = true;
      }
      counts.known_pairs += clause.known_pairs;
      counts.tokens += clause.tokens;
      counts.has_unknown = counts.has_unknown || clause.has_unknown_name || !clause.unknown.empty();
      for (const std::string_view id : clause.ids) Mask(id, Sensitive::Kind::kId);
      if (!is_code && free_text == nullptr && !Keep(clause, is_strict)) free_text = clause.text.begin();
      if (at == part.size() || !OpensQuote(part, at)) {
        ++at;
        continue;
      }
      const AssignedValue quoted = ValueAtStartOf(part.substr(at));
      if (free_text == nullptr) ReadQuoted(quoted.text, NamesSomething(part.substr(0, at), clause, quoted), depth + 1);
      at = part.size() - quoted.rest.size() + OpeningQuote(quoted.rest).size();
    }
    if (free_text != nullptr) Mask({free_text, part.end()});
    return counts;
  }

  bool IsSurelyFromEngine(const Clause& clause) const {
    const bool is_matched = clause.text.begin() < matched_.end() && matched_.begin() < clause.text.end();
    return clause.unknown.empty() && clause.known_pairs == clause.pairs && clause.pairs >= (is_matched ? 1 : 4);
  }

  // Returns false if free text starts at this clause. If the clause has just one unknown word and is otherwise the
  // engine's, only that word is masked.
  bool Keep(const Clause& clause, bool is_strict) {
    const int unknown = static_cast<int>(clause.unknown.size());
    // Do not count the two pairs that an unknown word is in.
    const int pairs = clause.pairs - std::min(2 * unknown, clause.pairs - clause.known_pairs);
    const bool has_few_known =
        is_strict ? pairs >= 2 && 3 * clause.known_pairs < 2 * pairs : pairs >= 3 && 2 * clause.known_pairs < pairs;
    if (unknown > 1 || has_few_known) return false;
    if (unknown == 0) return true;
    if (clause.tokens <= 2) {
      Mask(clause.text);
    } else if (clause.known_pairs >= (is_strict ? 3 : 1)) {
      Mask(clause.unknown.front());
    } else {
      return false;
    }
    return true;
  }

  bool NamesSomething(std::string_view before, const Clause& clause, const AssignedValue& quoted) const {
    const bool is_matched = quoted.text.begin() >= matched_.begin() && quoted.text.end() <= matched_.end();
    const bool is_object =
        before.ends_with(' ') && !clause.last_word.empty() && (is_matched || IntroducesName(clause.last_word));
    return is_object || before.ends_with("KeyError: ") || kind_ == TextKind::kLaunch;
  }

  void ReadQuoted(std::string_view quoted, bool names_something, int depth) {
    const bool is_word = std::ranges::all_of(quoted, [](char byte) { return absl::ascii_isgraph(byte); });
    if (is_word && names_something) return static_cast<void>(Read(quoted, true, depth));
    if (depth > kDeepestQuote || IsLongNumber(quoted)) return Mask(quoted);
    const size_t before = found_.size();
    const Counts counts = Read(quoted, false, depth);
    // Quoted text without any known pair of words is a user's code or data, unless it is a path or a short name.
    constexpr int kMostTokensInName = 4;
    const bool is_structure = quoted.find_first_of("{[") == 0 || quoted.starts_with('/');
    const bool is_assertion = kind_ == TextKind::kEvidence && HasComparison(quoted);
    if (!is_word && !is_structure && counts.known_pairs == 0 &&
        (counts.has_unknown || (counts.tokens > kMostTokensInName && !is_assertion))) {
      found_.resize(before);
      Mask(quoted);
    }
  }

  std::string_view text_;
  TextKind kind_;
  const EngineWords& words_;
  std::string_view matched_;
  std::vector<Sensitive> found_;
};

}  // namespace

std::vector<Sensitive> FindFreeText(std::string_view text, TextKind kind, const EngineWords& words,
                                    size_t matched_begin, size_t matched_end) {
  matched_begin = std::min(matched_begin, text.size());
  return FreeTextFinder(text, kind, words, text.substr(matched_begin, matched_end - matched_begin)).Find();
}

}  // namespace inferdiag::core
