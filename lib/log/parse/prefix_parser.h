#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "log/parse/cache_table.h"
#include "log/parse/log_formats.h"
#include "log/parse/parsed_prefix.h"

namespace inferdiag::core {

// Finds the prefix that a text begins with. Called again on what is left, it takes a whole line apart:
//
//   (Worker pid=7) ERROR 03-14 09:20:01 [core.py:70] KeyError: 'x'
//   \_ process __/ \_____________ header __________/ \_ message _/
//
// RE2 finds quickly where a prefix ends, but slowly where its fields are. Prefixes repeat even when messages do not,
// so the fields are kept in the *header cache*. Its key is the prefix's text and the byte after it, with all digits
// equal. A match depends on no other bytes, so two texts that agree in these, and in the length matched, have the same
// fields.
class PrefixParser {
 public:
  struct Result {
    const ParsedPrefix* prefix = nullptr;  // Null if there is none. It lasts until Clear().
    // A site's pattern asks for particular digits, so a text with other digits may give another result.
    bool depends_on_digits = false;
  };

  explicit PrefixParser(const LogFormats& formats);

  Result Parse(std::string_view text, bool after_header);

  size_t size() const { return parsed_.size(); }
  void Clear();

 private:
  const ParsedPrefix* ParseUncached(std::string_view text, const FoldedText& folded, bool after_header);
  const ParsedPrefix* WithSuffix(const ParsedPrefix& parsed, std::string_view text);

  const LogFormats& formats_;
  std::vector<const Pattern*> digit_readers_;  // Of the prefixes and suffixes.
  std::deque<ParsedPrefix> parsed_;
  CacheTable<const ParsedPrefix*> header_cache_;
};

}  // namespace inferdiag::core
