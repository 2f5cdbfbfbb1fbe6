#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "input/exports/extracted_log.h"
#include "input/line_preview.h"

namespace inferdiag::core {

// Detects a log that has its newest line first, as log services and `journalctl -r` print it. There are two signs:
//
//   09:20:30 KeyError: 'x'                        1. The times fall.
//   09:20:29   File "a.py", line 1, in f          2. A traceback's first frame
//   09:20:29 Traceback (most recent call last):      comes before its heading.
//
// The detector counts how often the time rises and falls, and which way the tracebacks read. A few lines out of order
// are normal, so it needs a clear majority.
class OrderDetector {
 public:
  // Call this for each line that is not blank.
  void Add(const LinePreview& line);

  bool IsNewestFirst() const;
  // Whether enough lines have been seen to trust IsNewestFirst().
  bool IsDecided() const;

  bool has_falls() const { return falls_ > 0; }
  bool has_rises() const { return rises_ > 0; }
  // Positive if most tracebacks read downwards, negative if most read upwards.
  int64_t traceback_direction() const { return traceback_direction_; }

 private:
  // The last time of each layout, keyed by its length. Two loggers with different layouts may use different time zones.
  std::map<size_t, std::string> last_times_;
  std::map<std::string, LineKind> last_kinds_;  // By process, because ranks' tracebacks are interleaved.
  bool has_fence_ = false;
  bool has_downward_traceback_ = false;
  int64_t lines_ = 0;
  int64_t timed_ = 0;
  int64_t timed_by_transport_ = 0;
  int64_t rises_ = 0;
  int64_t falls_ = 0;
  int64_t traceback_direction_ = 0;
};

// Reverses a log that has its newest line first. The records of an export are also sorted by time, because a log
// service may list its streams one after another.
void PutOldestFirst(ExtractedLog& log, const LinePreviewer& preview);

}  // namespace inferdiag::core
