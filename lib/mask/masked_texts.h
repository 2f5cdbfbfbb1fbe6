#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mask/engine_words.h"
#include "mask/sensitive.h"

namespace inferdiag::core {

// Remembers the free text that was masked in a report's evidence, and finds it again in our own sentences. A title or a
// fix is not searched for free text, but it can quote part of the evidence:
//
//   evidence   ValueError: Invalid tool call: 'book a table for Ann'
//   title      ValueError: Invalid tool call: 'book a table f...
class MaskedTexts {
 public:
  explicit MaskedTexts(const EngineWords& words) : words_(&words) {}

  void Add(Sensitive::Kind kind, std::string_view text);
  std::vector<Sensitive> FindIn(std::string_view sentence) const;

 private:
  struct Start {
    Sensitive::Kind kind;
    std::string_view rest;  // From the start of a word to the end of the masked text.
    bool is_first;
  };

  // Whether a piece of a sentence is distinctive. A few common words could be in both texts by chance.
  bool IsDistinctivePiece(std::string_view piece) const;

  const EngineWords* words_;
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, std::vector<Start>> starts_;  // Keyed by their first bytes.
};

}  // namespace inferdiag::core
