#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/lazy.h"
#include "base/literal_gate.h"
#include "log/form.h"

namespace inferdiag::core {

// Every pattern that is tried on each message, behind one gate. Immutable once it has been searched.
class PatternBank {
 public:
  uint32_t Add(const Pattern& pattern) {
    patterns_.push_back(pattern);
    return patterns_.size() - 1;
  }

  uint8_t NextIndexBit() { return 1U << indexes_++; }
  const Pattern& operator[](uint32_t key) const { return patterns_[key]; }

  // In order of key.
  std::span<Form::Candidate> CandidatesIn(Formed message, Forms& forms) const {
    if (!message.form->sifted) Sift(message, forms);
    return message.form->candidates;
  }

 private:
  void Sift(Formed message, Forms& forms) const;

  std::vector<Pattern> patterns_;
  Once<LiteralGate> gate_;
  unsigned indexes_ = 0;
};

// A pattern whose literal is in a text. It is run only if no text of that form has given the answer.
class Trial {
 public:
  Trial(const Pattern& pattern, std::string_view text, Recall<Form::Found>& recall)
      : pattern_(pattern), text_(text), recall_(recall) {}

  const Pattern& pattern() const { return pattern_; }

  bool Occurs() const {
    return recall_.For(text_, [this](Reliance& reliance) { return Run(reliance, false); }).matches;
  }

  // Null if it does not match.
  const Spans* Find() const {
    Form::Found& found = recall_.For(text_, [this](Reliance& reliance) { return Run(reliance, true); });
    if (found.matches && !found.spans) found.spans = Search();
    return found.spans.get();
  }

 private:
  Form::Found Run(Reliance& reliance, bool wants_spans) const;
  std::unique_ptr<Spans> Search() const;

  const Pattern& pattern_;
  std::string_view text_;
  Recall<Form::Found>& recall_;
};

// Some of a bank's patterns, each with a value. One index is filled before the next is begun.
template <typename Value>
class PatternIndex {
 public:
  explicit PatternIndex(PatternBank& bank) : bank_(&bank), bit_(bank.NextIndexBit()) {}

  void Add(const Pattern& pattern, Value value) {
    first_ = bank_->Add(pattern) - values_.size();
    values_.push_back(std::move(value));
  }

  // Calls `take(value, trial)` for each pattern that may match, in the order of adding.
  template <typename Take>
  void ForEachCandidate(Formed message, Forms& forms, const Take& take) const {
    if ((message.form->idle_indexes & bit_) == 0) Visit(message, forms, take);
  }

 private:
  template <typename Take>
  [[gnu::noinline]] void Visit(Formed message, Forms& forms, const Take& take) const {
    bool idle = true;
    uint32_t last = UINT32_MAX;
    for (Form::Candidate& candidate : bank_->CandidatesIn(message, forms)) {
      const uint32_t key = candidate.literal.key;
      if (key < first_) continue;
      if (key - first_ >= values_.size()) break;
      if (const Form::Found* found = candidate.found.Settled(); found != nullptr && !found->matches) continue;
      idle = false;
      if (key == last || !candidate.literal.IsIn(message.text)) continue;
      last = key;
      take(values_[key - first_], Trial((*bank_)[key], message.text, candidate.found));
    }
    if (idle) message.form->idle_indexes |= bit_;
  }

  PatternBank* bank_;
  uint8_t bit_;
  uint32_t first_ = 0;
  std::vector<Value> values_;
};

}  // namespace inferdiag::core
