#pragma once

#include <cstdint>

#include "base/short_text.h"
#include "log/events/event.h"
#include "log/records/record.h"

namespace inferdiag::core {

// A copy of the start of one line, with where and when it was printed.
struct LineRef {
  static constexpr uint8_t kBytes = 200;

  int64_t line = 0;
  int64_t position = 0;  // Zero if no line has been set.
  PrintedTime time;
  bool timed = false;  // The line has a time of its own. Otherwise `time` is that of an earlier line.
  ShortText<kBytes> text;

  void Set(const Record& record) {
    line = record.line;
    position = record.position;
    time = record.time;
    timed = !record.time.empty();
    text = record.message;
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
