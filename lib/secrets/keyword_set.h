#pragma once

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace inferdiag::core {

// Searches a text for many keywords in one pass, ignoring case. Every report is searched for secrets, and most of its
// texts contain no keyword, so this is much cheaper than compiling patterns.
class KeywordSet {
 public:
  KeywordSet() = default;
  explicit KeywordSet(const std::vector<std::string_view>& keywords) { Add(keywords, 1); }

  // The keywords are in lower case, and their text must outlive the set.
  void Add(const std::vector<std::string_view>& keywords, uint32_t flag) {
    for (const std::string_view it : keywords)
      by_first_byte_.at(static_cast<unsigned char>(it[0])).push_back({it, flag});
  }

  // Returns the flags of all the keywords in `text`, combined with "or".
  uint32_t FlagsIn(std::string_view text) const {
    const auto same = [](char lower, char byte) { return lower == absl::ascii_tolower(byte); };
    uint32_t flags = 0;
    for (; !text.empty(); text.remove_prefix(1)) {
      for (const auto& [keyword, flag] : by_first_byte_[static_cast<unsigned char>(absl::ascii_tolower(text[0]))]) {
        if (keyword.size() <= text.size() && std::equal(keyword.begin() + 1, keyword.end(), text.begin() + 1, same)) {
          flags |= flag;
        }
      }
    }
    return flags;
  }

 private:
  struct Entry {
    std::string_view keyword;
    uint32_t flag;
  };

  std::array<std::vector<Entry>, 256> by_first_byte_;
};

}  // namespace inferdiag::core
