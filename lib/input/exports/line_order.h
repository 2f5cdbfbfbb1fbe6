#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "input/exports/extracted_log.h"
#include "input/line_preview.h"

namespace inferdiag::core {

// Tells whether a log has its newest line first, as log services and `journalctl -r` give it. Two things show that:
//
//   09:20:30 KeyError: 'x'                        the times fall,
//   09:20:29   File "a.py", line 1, in f          and a traceback's first frame
//   09:20:29 Traceback (most recent call last):   comes before its heading.
class OrderTally {
 public:
  // For each line that is not blank.
  void Add(const LinePreview& line);

  bool IsNewestFirst() const;
  // Whether further lines could hardly change that answer.
  bool IsSettled() const;

  bool has_falls() const { return falls_ > 0; }
  bool has_rises() const { return rises_ > 0; }
  // Above zero if most tracebacks read downwards, and below if most read upwards.
  int64_t traceback_direction() const { return traceback_direction_; }

 private:
  // By their length, since two loggers with different layouts may be in different zones.
  std::map<size_t, std::string> last_times_;
  std::map<std::string, Shape::Kind> last_kinds_;  // By writer, since ranks print their tracebacks into each other.
  bool has_fence_ = false;
  bool has_downward_traceback_ = false;
  int64_t lines_ = 0;
  int64_t timed_ = 0;
  int64_t timed_by_transport_ = 0;
  int64_t rises_ = 0;
  int64_t falls_ = 0;
  int64_t traceback_direction_ = 0;
};

// Reverses a log that is newest first. The records of an export are also sorted by time, since a service may list its
// streams one after the other.
void PutOldestFirst(ExtractedLog& log, const LinePreviewer& preview);

}  // namespace inferdiag::core
