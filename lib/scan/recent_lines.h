#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/clipped.h"
#include "log/parse/echoes.h"
#include "log/parse/record.h"
#include "scan/packed_lines.h"

namespace inferdiag::core {

// The last lines read, cut short.
class RecentLines {
 public:
  // The context of a line.
  static constexpr int64_t kLinesBefore = 8;
  static constexpr int64_t kLinesAfter = 3;
  static constexpr uint8_t kLineBytes = 240;
  static_assert(kLinesBefore <= Echoes::kKeptAtEnd && kLinesAfter <= Echoes::kKeptAtStart);

  static bool IsNear(int64_t line, int64_t centre) {
    return line > 0 && line >= centre - kLinesBefore && line <= centre + kLinesAfter;
  }

  // False if the record is blank, or only more of the line before.
  [[gnu::always_inline]] bool Add(const Record& record) {
    if (record.message.empty() || record.line == 0 || record.line == newest_) return false;
    if (count_ == 0) ring_.resize(kLines);
    Kept& kept = ring_[count_++ % kLines];
    kept.number = newest_ = record.line;
    kept.echoes = record.echoes;
    kept.text.Borrow(record.message, record.lasts);
    return true;
  }
  void Keep() {
    for (Kept& kept : ring_) kept.text.Keep();
  }

  // Another that has none, and this one's memory.
  RecentLines Emptied() {
    RecentLines empty;
    empty.ring_ = std::exchange(*this, {}).ring_;
    return empty;
  }

  int64_t newest() const { return newest_; }
  std::string_view NewestText() const { return ring_[(count_ - 1) % kLines].text; }

  // Those that would still be here if no echo had been left out, in order.
  void CopyNear(int64_t centre, PackedLines& lines) const {
    lines.Clear();
    lines.Reserve(kLinesBefore + 1 + kLinesAfter, (kLinesBefore + 1) * kLineBytes / 2);
    size_t first = count_;
    for (; first > 0; --first) {
      const Kept& kept = ring_[(first - 1) % kLines];
      const size_t echoes_since = ring_[(count_ - 1) % kLines].echoes - kept.echoes;
      if (count_ - first + echoes_since >= kLines || kept.number < centre - kLinesBefore) break;
    }
    for (size_t at = first; at < count_; ++at) {
      const Kept& kept = ring_[at % kLines];
      if (IsNear(kept.number, centre)) lines.Add(kept.number, kept.text);
    }
  }

 private:
  static constexpr size_t kLines = 64;

  struct Kept {
    int64_t number = 0;
    size_t echoes = 0;
    Clipped<kLineBytes> text;
  };

  std::vector<Kept> ring_;
  size_t count_ = 0;
  int64_t newest_ = 0;
};

}  // namespace inferdiag::core
