#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstdint>
#include <span>

#include "log/lines/line_splitter.h"
#include "log/parse/log_formats.h"

namespace inferdiag::core {

// Finds the lines that a scan may leave out. A *routine* line is a program's, is no error, has no shape, is part of
// nothing that is open, and matches only patterns of which just the first and last matches count. In a stretch of
// those, one is an *echo* if its writer printed a few like it before and prints another after.
//
// So whatever keeps state from routine lines may keep the first, that there was a second, and the last; but no count.
class Echoes {
 public:
  // Of a stretch, since the lines round an error are its context.
  static constexpr size_t kKeptAtStart = 3;
  static constexpr size_t kKeptAtEnd = 8;

  Echoes(const LogFormats& formats, Forms& forms) : formats_(formats), forms_(forms) {}

  // Says no to most that are not, at little cost.
  static bool MayBeRoutine(const Line& line) {
    const LineForm& form = *line.form;
    return form.layout.tagged && form.layout.level < Level::kError && form.start == LineForm::Start::kCertain &&
           line.IsWhole();
  }

  // Whether a stretch that is worth marking may begin with the first of the lines.
  static bool MayBeginAt(std::span<const Line> lines) {
    return lines.size() > kKeptAtEnd &&
           (lines[0].form == lines[kKeptAtEnd].form || lines[0].form == lines[kKeptAtEnd - 1].form) &&
           MayBeRoutine(lines[0]);
  }
  // Marks those of the stretch that `lines` begin with, and returns its length.
  size_t Mark(std::span<Line> lines, absl::FunctionRef<bool(const Line&)> stands_alone);

 private:
  struct Like {
    uint64_t key = 0;
    size_t last = 0;  // Counted over all stretches.
    size_t count = 0;
  };

  bool EachCounts(const Line& line) const;

  const LogFormats& formats_;
  Forms& forms_;
  std::array<Like, 256> likes_;
  size_t seen_ = 0;
};

}  // namespace inferdiag::core
