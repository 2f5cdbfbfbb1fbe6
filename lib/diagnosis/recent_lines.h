#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "log/event.h"
#include "log/record.h"

namespace inferdiag::core {

// The last lines read, cut short, in a ring whose strings are reused.
class RecentLines {
 public:
  // The context of a line.
  static constexpr int64_t kLinesBefore = 8;
  static constexpr int64_t kLinesAfter = 3;
  static constexpr size_t kLineBytes = 240;

  static bool IsNear(int64_t line, int64_t centre) {
    return line > 0 && line >= centre - kLinesBefore && line <= centre + kLinesAfter;
  }

  // Null if the record is blank, or only more of the line before.
  const EventLine* Add(const Record& record) {
    if (record.message.empty() || record.line == 0 || record.line == newest()) return nullptr;
    EventLine& line = ring_.at(++count_ % ring_.size());
    line.number = record.line;
    line.text = Head(record.message, kLineBytes);
    return &line;
  }

  // Those that are still here, in order.
  std::vector<EventLine> Near(int64_t centre) const {
    std::vector<EventLine> lines;
    for (size_t step = 1; step <= ring_.size(); ++step) {
      const EventLine& line = ring_.at((count_ + step) % ring_.size());
      if (IsNear(line.number, centre)) lines.push_back(line);
    }
    return lines;
  }

 private:
  int64_t newest() const { return ring_.at(count_ % ring_.size()).number; }

  std::array<EventLine, 64> ring_;
  size_t count_ = 0;
};

}  // namespace inferdiag::core
