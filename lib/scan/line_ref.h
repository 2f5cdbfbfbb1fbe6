#pragma once

#include <cstdint>

#include "base/clipped.h"
#include "log/events/event.h"
#include "log/parse/record.h"

namespace inferdiag::core {

// A line, cut short, and when it was printed.
struct LineRef {
  static constexpr uint8_t kBytes = 200;

  int64_t line = 0;
  int64_t position = 0;  // Zero if there is no such line.
  PrintedTime time;
  bool timed = false;  // If not, the time is that of a line nearby.
  Clipped<kBytes> text;

  // Until Keep(), which must come before the record's chunk ends.
  [[gnu::always_inline]] void Borrow(const Record& record) {
    line = record.line;
    position = record.position;
    time.Borrow(record.time);
    timed = !record.time.empty();
    text.Borrow(record.message, record.lasts);
  }
  void Keep() {
    time.Keep();
    text.Keep();
  }
  void Set(const Event& event) {
    line = event.headline().number;
    position = event.position;
    time = event.time;
    timed = !event.time.empty();
    text = event.headline().text;
  }
};

}  // namespace inferdiag::core
