#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/pattern.h"

namespace inferdiag::core {

// Narrows several patterns down to those that may match at the start of a text. Threads may share one.
class PatternList {
 public:
  // The automaton for them all has about `memory` bytes.
  explicit PatternList(std::vector<Pattern> patterns, int64_t memory = int64_t{4} << 20);

  // The indices, in ascending order, of at least all that match a text of this one's form.
  std::vector<int> CandidatesFor(std::string_view text) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace inferdiag::core
