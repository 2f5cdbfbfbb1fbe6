#pragma once

#include <string_view>
#include <vector>

#include "redact/engine_words.h"

namespace inferdiag::core {

// The words between two marks of punctuation, and how much of them is known.
struct Clause {
  std::string_view text;
  std::string_view last_word;
  std::vector<std::string_view> unknown;  // Plain words that no engine's message has.
  std::vector<std::string_view> ids;      // Hashes, UUIDs and the like.
  int atoms = 0;                          // Plain words, numbers, paths and names in code.
  int pairs = 0;                          // Of plain words that are next to each other.
  int known_pairs = 0;
  bool has_unknown_name = false;  // A name in code that is not made of engines' words, such as patient_id.
};

// Reads from `at`, which it moves on to the punctuation or the quote that ends the clause.
Clause ReadClause(std::string_view line, size_t& at, const EngineWords& words);

// Whether a quote opens at `at`. An apostrophe does not.
bool OpensQuote(std::string_view line, size_t at);

}  // namespace inferdiag::core
