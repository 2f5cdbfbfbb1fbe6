#include "log/pattern_index.h"

namespace inferdiag::core {

void PatternBank::Sift(Formed message, Forms& forms) const {
  std::vector<LiteralGate::Occurrence> found;
  if (forms.plain()) {
    for (uint32_t key = 0; key < patterns_.size(); ++key) found.push_back({key, 0, {}});
  } else {
    found = gate_.Get([this] { return LiteralGate(patterns_); }).In(message.text);
  }
  std::vector<Form::Candidate>& candidates = message.form->candidates;
  candidates.reserve(found.size());
  for (const LiteralGate::Occurrence& literal : found) candidates.push_back({literal});
  message.form->sifted = true;
  forms.Charge(found.size() * sizeof(Form::Candidate));
}

Form::Found Trial::Run(Reliance& reliance, bool wants_spans) const {
  reliance.OnSearch(pattern_);
  if (!wants_spans) return {pattern_.OccursIn(text_)};
  std::unique_ptr<Spans> spans = Search();
  const bool matches = spans != nullptr;
  return {matches, std::move(spans)};
}

std::unique_ptr<Spans> Trial::Search() const {
  const std::optional<Match> match = pattern_.Find(text_);
  return match ? std::make_unique<Spans>(*match, text_) : nullptr;
}

}  // namespace inferdiag::core
