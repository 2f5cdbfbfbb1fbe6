#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core {

// The words that engines and their libraries use in messages, and the pairs in which they use them. The build gathers
// them from lib/knowledge/engine-words.txt and from the rules, and keeps only their hashes.
class EngineWords {
 public:
  // `hashes` are sorted, and must outlive this.
  explicit EngineWords(std::span<const uint32_t> hashes) : hashes_(hashes) {}

  // Case and apostrophes do not count. In Chinese, each character is a word.
  bool Has(std::string_view word) const;
  bool Has(std::string_view first, std::string_view second) const;

  // Adds those of one more message.
  void Learn(std::string_view message);

  // These two are for the build.
  static void AddLinesOfList(std::string_view list, std::vector<uint32_t>& hashes);
  static void AddMessage(std::string_view message, std::vector<uint32_t>& hashes);

 private:
  std::span<const uint32_t> hashes_;
  std::set<uint32_t> learnt_;
};

// The runs of words that a rule's pattern spells out.
std::vector<std::string> PhrasesInPattern(std::string_view pattern);

// Each run of ASCII letters, and each character outside ASCII, as views into `text`.
std::vector<std::string_view> WordsIn(std::string_view text);

}  // namespace inferdiag::core
