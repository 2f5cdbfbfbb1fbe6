#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "log/parse/record.h"
#include "rules/condition.h"

namespace inferdiag::core {

// A run's Neighbours while it is being scanned, by the numbers of their patterns.
class ContextLog {
 public:
  void Add(uint32_t number, const Trial& trial, const Record& record) {
    if (number >= last_.size() || last_[number] == 0) AddFirst(number, trial, record);
    last_[number] = record.position;
  }

  // Those that were last seen after `position`.
  ContextLog After(int64_t position) const;
  ContextMatches ByPattern() const;

 private:
  struct First {
    uint32_t number;
    std::string_view pattern;
    ContextMatch context_match;
  };

  void AddFirst(uint32_t number, const Trial& trial, const Record& record);

  std::vector<int64_t> last_;  // Positions; zero for one that has not been seen.
  std::vector<First> firsts_;
};

}  // namespace inferdiag::core
