#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "log/records/record.h"

namespace inferdiag::core {

// A launch as a log or a post shows it.
struct LaunchExcerpt {
  std::string text;  // Line breaks are kept, so that line numbers still match.
  int64_t line = 0;
  int64_t position = 0;
};

// Cuts commands and compose files out of one source, so that they can be read as preflight would read them.
class LaunchExcerpts {
 public:
  // A block takes the lines that are indented further.
  enum class Kind { kCommand, kBlock };

  // If the record continues the open excerpt, adds it and returns true. Otherwise ends that excerpt.
  bool Continue(const Record& record);
  void Begin(const Record& record, size_t offset, Kind kind);
  bool is_open() const { return open_.has_value(); }

  // The last excerpt before `position`, or else the first after it. Null if there is none, or if it is too long.
  const LaunchExcerpt* Nearest(int64_t position) const;

 private:
  friend struct PartialFields;

  bool GoesOnWith(const Record& record) const;

  std::vector<LaunchExcerpt> excerpts_;
  std::optional<Kind> open_;
  size_t indent_ = 0;
  int64_t last_line_ = 0;
};

}  // namespace inferdiag::core
