#include "log/parse/pattern_index.h"

#include <algorithm>
#include <span>
#include <utility>

namespace inferdiag::core {
namespace {

// Engines print their settings on lines of many kilobytes, in which most literals occur somewhere.
constexpr size_t kLongTextBytes = 400;
constexpr size_t kUsualCandidates = 2;

bool OccursAtLiterals(const Pattern& pattern, std::string_view text, const LowerForm& form,
                      std::span<const Prefilter::Occurrence> literals) {
  if (std::ranges::none_of(literals, &Prefilter::Occurrence::exact)) return false;
  if (text.size() < kLongTextBytes) return pattern.OccursIn(text);
  std::string_view part;
  for (const Prefilter::Occurrence& literal : literals) {
    if (!literal.exact) continue;
    const std::string_view reach = pattern.ReachFrom(text, literal.begin, literal.end);
    if (reach.size() == text.size()) return form.Meets(pattern.needs()) && pattern.OccursIn(text);
    if (!part.empty() && reach.begin() <= part.end()) {
      part = {part.begin(), std::max(part.end(), reach.end())};
    } else if (!part.empty() && pattern.OccursInPart(text, part)) {
      return true;
    } else {
      part = reach;
    }
  }
  return pattern.OccursInPart(text, part);
}

}  // namespace

[[gnu::noinline]] Form::Matches PatternBank::MatchesOf(std::string_view text, Form& form, Forms& forms) const {
  return form.matches.For(text, [&](Reliance& reliance) { return Try({text, &form}, forms, reliance); });
}

Form::Matches PatternBank::Try(Formed message, Forms& forms, Reliance& reliance) const {
  Form& form = *message.form;
  if (!form.has_candidates) {
    form.candidates = forms.plain() ? CandidatesWithoutGate(message.text) : CandidatesIn(message.text);
    form.has_candidates = true;
    forms.Charge(form.candidates.capacity() * sizeof(Form::Candidate));
  }
  Form::Matches matches;
  size_t number = 0;
  for (Form::Candidate& candidate : form.candidates) {
    if (Trial(patterns_[candidate.key], message.text, candidate.found).Occurs()) matches.Add(number, candidate);
    reliance.Add(candidate.found.relied());
    ++number;
  }
  return matches;
}

std::vector<Form::Candidate> PatternBank::CandidatesIn(std::string_view text) const {
  const LowerForm form(text);
  const std::vector<Prefilter::Occurrence> all = gate_.Get([this] { return Prefilter(patterns_); }).In(text, form);
  std::vector<Form::Candidate> candidates;
  for (auto first = all.begin(); first != all.end();) {
    const uint32_t key = first->key;
    const auto last = std::find_if(first, all.end(), [key](const auto& literal) { return literal.key != key; });
    const Pattern& pattern = patterns_[key];
    const std::span<const Prefilter::Occurrence> literals(std::exchange(first, last), last);
    if (!pattern.IsBlindToDigits() && !form.Meets(pattern.needs())) continue;
    const bool matches = OccursAtLiterals(pattern, text, form, literals);
    Reliance on_digits(text);
    on_digits.OnSearch(pattern);
    if (!matches && on_digits.span().size == 0) continue;
    candidates.reserve(kUsualCandidates);
    candidates.emplace_back(CandidateFor(key)).found.For(text, [&](Reliance& reliance) {
      reliance.Add(on_digits.span());
      return Form::Found{matches};
    });
  }
  return candidates;
}

std::vector<Form::Candidate> PatternBank::CandidatesWithoutGate(std::string_view text) const {
  std::vector<Form::Candidate> candidates;
  for (uint32_t key = 0; key < patterns_.size(); ++key) {
    if (patterns_[key].OccursIn(text)) candidates.push_back(CandidateFor(key));
  }
  return candidates;
}

Form::Found Trial::Run(Reliance& reliance) const {
  // What one pattern relies on is a matter of the form, so it is worked out once.
  if (reliance.span().size == 0) reliance.OnSearch(pattern_);
  return {pattern_.OccursIn(text_)};
}

std::unique_ptr<Spans> Trial::Search() const {
  return std::make_unique<Spans>(pattern_.Find(text_).value_or(Match()), text_);
}

}  // namespace inferdiag::core
