#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core {

// A dictionary of the words that engines and their libraries print, and of the pairs of words that occur together. The
// build collects them from lib/knowledge/engine-words.txt and from the rules, and stores only their hashes.
class EngineWords {
 public:
  // `hashes` must be sorted, and must outlive this object.
  explicit EngineWords(std::span<const uint32_t> hashes) : hashes_(hashes) {}

  // Case and apostrophes are ignored. In Chinese, each character is a word.
  bool Has(std::string_view word) const;
  bool Has(std::string_view first, std::string_view second) const;

  // Adds the words and pairs of one more message.
  void Learn(std::string_view message);

  // The build uses these two to make the dictionary.
  static void AddLinesOfList(std::string_view list, std::vector<uint32_t>& hashes);
  static void AddMessage(std::string_view message, std::vector<uint32_t>& hashes);

 private:
  std::span<const uint32_t> hashes_;
  std::set<uint32_t> learned_;
};

// Returns the literal phrases in a rule's pattern. For `gadget \d+ has jammed`, they are "gadget" and "has jammed".
std::vector<std::string> PhrasesInPattern(std::string_view pattern);

// Splits `text` into words: each run of ASCII letters, and each non-ASCII character.
std::vector<std::string_view> WordsIn(std::string_view text);

}  // namespace inferdiag::core
