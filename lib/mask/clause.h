#pragma once

#include <string_view>
#include <vector>

#include "mask/engine_words.h"

namespace inferdiag::core {

// The text between two punctuation marks, and counts of how much of it engines are known to print. For example:
//
//   Failed to load layer_0 for Marta     6 tokens; "Marta" is unknown; "Failed to" and "to load" are known pairs
//
// A token that looks like code, such as layer_0, is not a plain word and is not part of any pair.
struct Clause {
  std::string_view text;
  std::string_view last_word;
  std::vector<std::string_view> unknown;  // Plain words that are not in EngineWords.
  std::vector<std::string_view> ids;      // Hashes, UUIDs and the like.
  int tokens = 0;                         // Plain words, numbers, paths and names in code.
  int pairs = 0;                          // Pairs of adjacent plain words.
  int known_pairs = 0;
  bool has_unknown_name = false;  // A name in code uses a word that is not in EngineWords, as patient_id does.
};

// Reads the clause that starts at `at`, and moves `at` to the punctuation or the quote that ends it.
Clause ReadClause(std::string_view line, size_t& at, const EngineWords& words);

// Whether the character at `at` opens a quote. An apostrophe inside a word does not.
bool OpensQuote(std::string_view line, size_t at);

}  // namespace inferdiag::core
