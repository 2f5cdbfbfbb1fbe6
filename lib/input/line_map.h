#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace inferdiag::core {

// Maps the line numbers of the scan to line numbers in the file. They differ when the log was extracted from an export,
// or reordered. For a file of four lines with the newest first, it maps 1, 2, 3, 4 to 4, 3, 2, 1.
struct LineMap {
  // A run of lines that starts at line `first` of the scan. In the file, they are `stride` lines apart.
  struct Range {
    int64_t first = 0;
    int64_t file_line = 0;
    int64_t stride = 0;
    bool backwards = false;

    int64_t LineOf(int64_t line) const {
      // The numbers may come from a merged export, which can hold any values, so guard against overflow.
      const int64_t steps = std::min(line - first, stride > 1 ? INT64_MAX / 4 / stride : INT64_MAX / 4);
      return file_line + steps * (backwards ? -stride : stride);
    }
  };

  // Call this for every line, in order.
  void Add(int64_t line, int64_t file_line) {
    if (!ranges.empty() && ranges.back().first + 1 == line) {
      ranges.back().stride = std::abs(file_line - ranges.back().file_line);
      ranges.back().backwards = file_line < ranges.back().file_line;
    } else if (ranges.empty() || ranges.back().LineOf(line) != file_line) {
      ranges.push_back({line, file_line});
    }
  }
  // From `line` on, each line of the scan is the next line of the file.
  void AddRest(int64_t line, int64_t file_line) { ranges.push_back({line, file_line, 1}); }

  int64_t LineOf(int64_t line) const {
    const auto after = std::ranges::upper_bound(ranges, line, {}, &Range::first);
    return after == ranges.begin() ? line : std::max<int64_t>((after - 1)->LineOf(line), 1);
  }

  std::vector<Range> ranges;
};

}  // namespace inferdiag::core
