#include "redact/free_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "base/text.h"
#include "match/pattern.h"
#include "redact/clause.h"
#include "secrets/given_value.h"

namespace inferdiag::core {
namespace {

constexpr int kDeepestQuote = 4;

// After these, an engine quotes the name of something in the code or the model.
bool IntroducesName(std::string_view word) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"architecture", "argument", "attribute", "backend",   "class",  "command", "device",
       "dtype",        "function", "kernel",    "method",    "module", "name",    "named",
       "operator",     "option",   "package",   "parameter", "type",   "variable"});
  return std::ranges::count(kWords, Lower(word)) > 0;
}

// A telephone's, an account's or a card's.
bool IsLongNumber(std::string_view text) {
  constexpr ptrdiff_t kFewestDigits = 9;
  return text.find_first_not_of("0123456789+-() ") == std::string_view::npos &&
         std::ranges::count_if(text, absl::ascii_isdigit) >= kFewestDigits;
}

// As the condition of a failed assertion has.
bool HasComparison(std::string_view text) {
  return std::ranges::any_of(std::array{" == ", " != ", " <= ", " >= ", " < ", " > "},
                             [&](const char* sign) { return text.find(sign) != std::string_view::npos; });
}

// As the sizes of batches do, and the tokens of a text do not.
bool RisesOrFalls(std::string_view list) {
  std::vector<std::pair<size_t, std::string_view>> numbers;
  for (const std::string_view number : Split(list, ',')) numbers.emplace_back(Trim(number).size(), Trim(number));
  return std::ranges::is_sorted(numbers) || std::ranges::is_sorted(numbers, std::greater());
}

class FreeTextFinder {
 public:
  FreeTextFinder(std::string_view text, Passage passage, const EngineWords& words, std::string_view matched)
      : text_(text), passage_(passage), words_(words), matched_(matched) {}

  std::vector<Sensitive> Find() && {
    static const auto& frame =
        *new Pattern(R"re(^ *(?:File "[^"]*", line \d+|File \S+\.py:\d+, in |frame #\d+: |#\d+ +0x))re");
    bool is_source = false;
    for (const std::string_view line : Split(text_, '\n')) {
      const bool is_frame = frame.OccursIn(line);
      // Python prints a line of its own code under each frame.
      const bool is_code = is_frame || (is_source && !BeginsWithError(line)) || passage_ == Passage::kLaunch;
      const size_t before = found_.size();
      const Reading reading = Read(line, is_code, 0);
      if (passage_ == Passage::kNearby && !is_code && reading.known_pairs == 0 && reading.has_unknown &&
          !BeginsWithError(line)) {
        found_.resize(before);
        Hide(line);
      }
      is_source = is_frame && line.find("File \"") != std::string_view::npos;
    }
    HideListsOfIds();
    return std::move(found_);
  }

 private:
  struct Reading {
    int known_pairs = 0;
    int atoms = 0;
    bool has_unknown = false;
  };

  static bool BeginsWithError(std::string_view line) {
    const std::string_view name = line.substr(0, line.find(':'));
    return name.find(' ') == std::string_view::npos && (name.ends_with("Error") || name.ends_with("Exception"));
  }

  void Hide(std::string_view part, Sensitive::Kind kind = Sensitive::Kind::kText) {
    if (!Trim(part).empty()) found_.push_back(Sensitive::At(kind, text_, Trim(part)));
  }

  // A list of token ids is a prompt too.
  void HideListsOfIds() {
    if (passage_ == Passage::kLaunch || std::ranges::count(text_, ',') < 8) return;
    static const auto& list = *new Pattern(R"(\d+(?:, +\d+){8,})");
    for (std::optional<Match> match = list.Find(text_); match; match = list.Find(text_, match->end)) {
      const std::string_view numbers = text_.substr(match->begin, match->end - match->begin);
      if (!RisesOrFalls(numbers)) Hide(numbers);
    }
  }

  // Reads a line, or what is inside quotes.
  Reading Read(std::string_view part, bool is_code, int depth) {
    Reading reading;
    const char* free_text = nullptr;  // Where it began, until an engine surely speaks again.
    bool is_strict = depth > 0 || passage_ == Passage::kNearby;
    for (size_t at = 0; at < part.size();) {
      const Clause clause = ReadClause(part, at, words_);
      if (free_text != nullptr && IsSurelyEngines(clause)) {
        Hide(Trim({std::exchange(free_text, nullptr), clause.text.begin()}, " :,;.([`]"));
        is_strict = true;
      }
      reading.known_pairs += clause.known_pairs;
      reading.atoms += clause.atoms;
      reading.has_unknown = reading.has_unknown || clause.has_unknown_name || !clause.unknown.empty();
      for (const std::string_view id : clause.ids) Hide(id, Sensitive::Kind::kId);
      if (!is_code && free_text == nullptr && !Keep(clause, is_strict)) free_text = clause.text.begin();
      if (at == part.size() || !OpensQuote(part, at)) {
        ++at;
        continue;
      }
      const GivenValue quoted = ValueAtStartOf(part.substr(at));
      if (free_text == nullptr) ReadQuoted(quoted.text, NamesSomething(part.substr(0, at), clause, quoted), depth + 1);
      at = part.size() - quoted.rest.size() + OpeningQuote(quoted.rest).size();
    }
    if (free_text != nullptr) Hide({free_text, part.end()});
    return reading;
  }

  bool IsSurelyEngines(const Clause& clause) const {
    const bool is_matched = clause.text.begin() < matched_.end() && matched_.begin() < clause.text.end();
    return clause.unknown.empty() && clause.known_pairs == clause.pairs && clause.pairs >= (is_matched ? 1 : 4);
  }

  // False if free text begins with the clause. It hides one strange word in a clause that is otherwise an engine's.
  bool Keep(const Clause& clause, bool is_strict) {
    const int unknown = static_cast<int>(clause.unknown.size());
    // A strange word spoils the pairs on both its sides.
    const int pairs = clause.pairs - std::min(2 * unknown, clause.pairs - clause.known_pairs);
    const bool has_few_known =
        is_strict ? pairs >= 2 && 3 * clause.known_pairs < 2 * pairs : pairs >= 3 && 2 * clause.known_pairs < pairs;
    if (unknown > 1 || has_few_known) return false;
    if (unknown == 0) return true;
    if (clause.atoms <= 2) {
      Hide(clause.text);
    } else if (clause.known_pairs >= (is_strict ? 3 : 1)) {
      Hide(clause.unknown.front());
    } else {
      return false;
    }
    return true;
  }

  bool NamesSomething(std::string_view before, const Clause& clause, const GivenValue& quoted) const {
    const bool is_matched = quoted.text.begin() >= matched_.begin() && quoted.text.end() <= matched_.end();
    const bool is_object =
        before.ends_with(' ') && !clause.last_word.empty() && (is_matched || IntroducesName(clause.last_word));
    return is_object || before.ends_with("KeyError: ") || passage_ == Passage::kLaunch;
  }

  void ReadQuoted(std::string_view quoted, bool names_something, int depth) {
    const bool is_word = std::ranges::all_of(quoted, [](char byte) { return absl::ascii_isgraph(byte); });
    if (is_word && names_something) return static_cast<void>(Read(quoted, true, depth));
    if (depth > kDeepestQuote || IsLongNumber(quoted)) return Hide(quoted);
    const size_t before = found_.size();
    const Reading reading = Read(quoted, false, depth);
    // Without one phrase of an engine's, this is somebody's code or data. A path or a device's name is not.
    constexpr int kMostAtomsOfName = 4;
    const bool is_structure = quoted.find_first_of("{[") == 0 || quoted.starts_with('/');
    const bool is_assertion = passage_ == Passage::kEvidence && HasComparison(quoted);
    if (!is_word && !is_structure && reading.known_pairs == 0 &&
        (reading.has_unknown || (reading.atoms > kMostAtomsOfName && !is_assertion))) {
      found_.resize(before);
      Hide(quoted);
    }
  }

  std::string_view text_;
  Passage passage_;
  const EngineWords& words_;
  std::string_view matched_;
  std::vector<Sensitive> found_;
};

}  // namespace

std::vector<Sensitive> FindFreeText(std::string_view text, Passage passage, const EngineWords& words,
                                    size_t matched_begin, size_t matched_end) {
  matched_begin = std::min(matched_begin, text.size());
  return FreeTextFinder(text, passage, words, text.substr(matched_begin, matched_end - matched_begin)).Find();
}

}  // namespace inferdiag::core
