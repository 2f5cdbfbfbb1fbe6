#pragma once

#include <cstdint>
#include <vector>

#include "base/clipped.h"
#include "log/event.h"
#include "log/record.h"

namespace inferdiag::core {

// The last lines read, cut short.
class RecentLines {
 public:
  // The context of a line.
  static constexpr int64_t kLinesBefore = 8;
  static constexpr int64_t kLinesAfter = 3;
  static constexpr uint8_t kLineBytes = 240;

  static bool IsNear(int64_t line, int64_t centre) {
    return line > 0 && line >= centre - kLinesBefore && line <= centre + kLinesAfter;
  }

  // False if the record is blank, or only more of the line before.
  bool Add(const Record& record) {
    if (record.message.empty() || record.line == 0 || record.line == newest_) return false;
    Kept& kept = count_ < kLines ? ring_.emplace_back() : ring_[count_ % kLines];
    ++count_;
    kept.number = newest_ = record.line;
    kept.text = record.message;
    return true;
  }

  EventLine Newest() const { return {newest_, ring_[(count_ - 1) % kLines].text.str()}; }

  // Those that are still here, in order.
  std::vector<EventLine> Near(int64_t centre) const {
    std::vector<EventLine> lines;
    for (size_t at = count_ - ring_.size(); at < count_; ++at) {
      const Kept& kept = ring_[at % kLines];
      if (IsNear(kept.number, centre)) lines.push_back({kept.number, kept.text.str()});
    }
    return lines;
  }

 private:
  static constexpr size_t kLines = 64;

  struct Kept {
    int64_t number = 0;
    Clipped<kLineBytes> text;
  };

  std::vector<Kept> ring_;
  size_t count_ = 0;
  int64_t newest_ = 0;
};

}  // namespace inferdiag::core
