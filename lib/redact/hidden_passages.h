#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "redact/engine_words.h"
#include "redact/sensitive.h"

namespace inferdiag::core {

// What was hidden in a report's evidence. A title or a fix is our own sentence, but it may repeat any piece of that.
class HiddenPassages {
 public:
  explicit HiddenPassages(const EngineWords& words) : words_(&words) {}

  void Add(Sensitive::Kind kind, std::string_view passage);
  std::vector<Sensitive> FindIn(std::string_view sentence) const;

 private:
  struct Start {
    Sensitive::Kind kind;
    std::string_view rest;  // From the start of a word to the end of its passage.
    bool is_first;
  };

  // Whether a piece says enough to be the passage's, and is not only a few words that our sentence has too.
  bool IsTelling(std::string_view piece) const;

  const EngineWords* words_;
  std::deque<std::string> passages_;
  std::unordered_map<std::string_view, std::vector<Start>> starts_;  // By their first bytes.
};

}  // namespace inferdiag::core
