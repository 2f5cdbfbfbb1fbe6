#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace inferdiag::core {

// A scan numbers the lines that it is given. Where those were taken out of an export or put in order, this gives each
// one's line in the file. For a file of four lines that has the newest first, it maps 1, 2, 3, 4 to 4, 3, 2, 1.
struct LineMap {
  // From `first` on, each line is `stride` lines of the file after the one before.
  struct Stretch {
    int64_t first = 0;
    int64_t file_line = 0;
    int64_t stride = 0;
    bool backwards = false;

    int64_t LineOf(int64_t line) const {
      // The numbers may come from a partial result, so they must not overflow whatever they are.
      const int64_t steps = std::min(line - first, stride > 1 ? INT64_MAX / 4 / stride : INT64_MAX / 4);
      return file_line + steps * (backwards ? -stride : stride);
    }
  };

  // Lines come in order, with none left out.
  void Add(int64_t line, int64_t file_line) {
    if (!stretches.empty() && stretches.back().first + 1 == line) {
      stretches.back().stride = std::abs(file_line - stretches.back().file_line);
      stretches.back().backwards = file_line < stretches.back().file_line;
    } else if (stretches.empty() || stretches.back().LineOf(line) != file_line) {
      stretches.push_back({line, file_line});
    }
  }
  // All the lines from this one on are the file's own.
  void AddRest(int64_t line, int64_t file_line) { stretches.push_back({line, file_line, 1}); }

  int64_t LineOf(int64_t line) const {
    const auto after = std::ranges::upper_bound(stretches, line, {}, &Stretch::first);
    return after == stretches.begin() ? line : std::max<int64_t>((after - 1)->LineOf(line), 1);
  }

  std::vector<Stretch> stretches;
};

}  // namespace inferdiag::core
