#pragma once

#include <cstdint>
#include <vector>

#include "base/lazy.h"
#include "log/parse/forms.h"
#include "match/prefilter.h"

namespace inferdiag::core {

// A message, and which of a bank's patterns it matches.
struct Sifted {
  std::string_view text;
  Form* form;
  Form::Matches matches;
};

// A pattern whose literal is in a text. It is run only if no text of that form has given the answer.
class Trial {
 public:
  Trial(const Pattern& pattern, std::string_view text, Recall<Form::Found>& recall)
      : pattern_(pattern), text_(text), recall_(recall) {}

  const Pattern& pattern() const { return pattern_; }

  bool Occurs() const { return Found().matches; }

  // Where it matches, which it must.
  const Spans& Where() const {
    Form::Found& found = Found();
    if (!found.spans) found.spans = Search();
    return *found.spans;
  }

 private:
  Form::Found& Found() const {
    return recall_.For(text_, [this](Reliance& reliance) { return Run(reliance); });
  }
  Form::Found Run(Reliance& reliance) const;
  std::unique_ptr<Spans> Search() const;

  const Pattern& pattern_;
  std::string_view text_;
  Recall<Form::Found>& recall_;
};

// Which of the lines that match a pattern make a difference to a scan. See Echoes.
enum class Counting { kEach, kFirstAndLast };

// Every pattern that is tried on each message, behind one gate. Immutable once it has been searched.
class PatternBank {
 public:
  uint8_t NextIndexBit() { return 1U << indexes_++; }
  uint32_t Add(const Pattern& pattern, uint8_t index_bit, Counting counting) {
    patterns_.push_back(pattern);
    uses_.push_back({index_bit, counting == Counting::kEach});
    return patterns_.size() - 1;
  }

  const Pattern& operator[](uint32_t key) const { return patterns_[key]; }

  Sifted Sift(Formed message, Forms& forms) const {
    const Form::Matches* settled = message.form->matches.Settled();
    return {message.text, message.form, settled != nullptr ? *settled : MatchesOf(message.text, *message.form, forms)};
  }

 private:
  struct Use {
    uint8_t index_bit;
    bool each_counts;
  };

  Form::Candidate CandidateFor(uint32_t key) const { return {key, uses_[key].index_bit, uses_[key].each_counts}; }
  Form::Matches MatchesOf(std::string_view text, Form& form, Forms& forms) const;
  Form::Matches Try(Formed message, Forms& forms, Reliance& reliance) const;
  std::vector<Form::Candidate> CandidatesIn(std::string_view text) const;
  std::vector<Form::Candidate> CandidatesWithoutGate(std::string_view text) const;

  std::vector<Pattern> patterns_;
  std::vector<Use> uses_;
  Once<Prefilter> gate_;
  unsigned indexes_ = 0;
};

// Some of a bank's patterns, each with a value. One index is filled before the next is begun.
template <typename Value>
class PatternIndex {
 public:
  explicit PatternIndex(PatternBank& bank) : bank_(&bank), bit_(bank.NextIndexBit()) {}

  void Add(const Pattern& pattern, Value value, Counting counting = Counting::kEach) {
    first_ = bank_->Add(pattern, bit_, counting) - values_.size();
    values_.push_back(std::move(value));
  }

  bool Matches(const Sifted& message) const { return (message.matches.indexes & bit_) != 0; }

  // Calls `take(value, trial)` for each pattern that matches, in the order of adding.
  template <typename Take>
  void ForEachMatch(const Sifted& message, const Take& take) const {
    if (!Matches(message)) return;
    std::vector<Form::Candidate>& candidates = message.form->candidates;
    const bool bits_are_shared = candidates.size() > Form::Matches::kBits;
    size_t number = 0;
    for (Form::Candidate& candidate : candidates) {
      if (!message.matches.Has(number++) || candidate.index_bit != bit_) continue;
      const Trial trial((*bank_)[candidate.key], message.text, candidate.found);
      if (!bits_are_shared || trial.Occurs()) take(values_[candidate.key - first_], trial);
    }
  }

  // For values that are pointers. Null if none matches.
  Value FirstMatch(const Sifted& message) const {
    Value first = nullptr;
    ForEachMatch(message, [&](Value value, const Trial& /*trial*/) {
      if (first == nullptr) first = value;
    });
    return first;
  }

  // What the matches of a form that has been sifted rest on.
  void AddReliance(const Form& form, Reliance& reliance) const {
    for (const Form::Candidate& candidate : form.candidates) {
      if (candidate.index_bit == bit_) reliance.Add(candidate.found.relied());
    }
  }

 private:
  PatternBank* bank_;
  uint8_t bit_;
  uint32_t first_ = 0;
  std::vector<Value> values_;
};

}  // namespace inferdiag::core
