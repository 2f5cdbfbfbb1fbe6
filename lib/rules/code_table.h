#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/language.h"
#include "base/lazy.h"
#include "match/pattern.h"

namespace inferdiag::core {

// What a vendor's error codes mean.
struct CodeTable {
  struct Entry {
    std::string code;
    std::string name;
    Text meaning;
  };

  struct Field {
    unsigned shift = 0;
    unsigned bits = 0;
  };

  std::string id;
  Text title;
  std::vector<Pattern> patterns;
  bool flags = false;
  std::optional<Field> field;
  Lazy<std::vector<Entry>> entries;
  std::vector<std::string> sources;

  // Takes a code as a log prints it. With `flags` or `field`, that is the value of a whole register.
  std::vector<const Entry*> Decode(std::string_view printed) const;
  // Takes a code or a name as a user types it. Returns null if the table does not have it.
  const Entry* Find(std::string_view typed) const;
};

}  // namespace inferdiag::core
