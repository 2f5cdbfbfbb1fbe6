#include "signatures/neighbour_log.h"

#include "base/limits.h"

namespace inferdiag::core {

void NeighbourLog::AddFirst(uint32_t number, const Trial& trial, const Record& record) {
  if (number >= last_.size()) last_.resize(number + 1);
  Neighbour neighbour{.first = record.position,
                      .line = {record.line, std::string(Head(record.message, limits::kEvidenceBytes))}};
  if (trial.pattern().MayCapture())
    neighbour.captures = trial.Where().In(record.message).CapturesWithin(limits::kValueBytes);
  firsts_.push_back({number, trial.pattern().source(), std::move(neighbour)});
}

NeighbourLog NeighbourLog::After(int64_t position) const {
  NeighbourLog later;
  later.last_.resize(last_.size());
  for (const First& first : firsts_) {
    if (last_[first.number] <= position) continue;
    later.last_[first.number] = last_[first.number];
    later.firsts_.push_back(first);
  }
  return later;
}

Neighbours NeighbourLog::ByPattern() const {
  Neighbours neighbours;
  for (const First& first : firsts_) {
    neighbours.emplace(first.pattern, first.neighbour).first->second.last = last_[first.number];
  }
  return neighbours;
}

}  // namespace inferdiag::core
