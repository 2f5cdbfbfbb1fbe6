#include "rules/context_log.h"

#include "base/limits.h"

namespace inferdiag::core {

void ContextLog::AddFirst(uint32_t number, const Trial& trial, const Record& record) {
  if (number >= last_.size()) last_.resize(number + 1);
  ContextMatch context_match{.first = record.position,
                             .line = {record.line, std::string(Head(record.message, limits::kEvidenceBytes))}};
  if (trial.pattern().MayCapture())
    context_match.captures = trial.Where().In(record.message).CapturesWithin(limits::kValueBytes);
  firsts_.push_back({number, trial.pattern().source(), std::move(context_match)});
}

ContextLog ContextLog::After(int64_t position) const {
  ContextLog later;
  later.last_.resize(last_.size());
  for (const First& first : firsts_) {
    if (last_[first.number] <= position) continue;
    later.last_[first.number] = last_[first.number];
    later.firsts_.push_back(first);
  }
  return later;
}

ContextMatches ContextLog::ByPattern() const {
  ContextMatches context_matches;
  for (const First& first : firsts_) {
    context_matches.emplace(first.pattern, first.context_match).first->second.last = last_[first.number];
  }
  return context_matches;
}

}  // namespace inferdiag::core
