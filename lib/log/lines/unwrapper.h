#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "log/lines/line_splitter.h"
#include "log/parse/log_formats.h"

namespace inferdiag::core {

// Joins lines that a terminal broke at its right edge. The edge shows as a width that several lines reach and their
// neighbours never pass, each time followed by something that no line would start with.
class Unwrapper {
 public:
  static constexpr size_t kRowsInSight = 12;

  Unwrapper(const LogFormats& formats, Forms& forms) : formats_(&formats), forms_(&forms) {}

  // Takes the first of the rows. Gives a line, which lasts until the next call, or null if that goes on.
  [[gnu::always_inline]] const Line* Take(std::span<const Line> rows) {
    const Line& row = rows.front();
    const uint32_t width = row.form->width;
    if (width > edge_) edge_ = 0;
    const bool goes_on = rows.size() > 1 && rows[1].form->start != Start::kCertain && GoesOn(rows);
    widths_behind_[taken_++ % widths_behind_.size()] = width;
    if (EndsParagraph(row)) widths_behind_.fill(0);
    return goes_on || joining_ ? Join(row, goes_on) : &row;
  }

 private:
  using Start = LineForm::Start;

  static bool EndsParagraph(const Line& row) { return row.form->ends_paragraph || row.part != Line::Part::kFirst; }

  const Line* Join(const Line& row, bool goes_on);
  bool GoesOn(std::span<const Line> rows);
  bool MayBeAtEdge(std::span<const Line> rows) const;
  bool IsAtEdge(std::span<const Line> rows);
  Start StartOf(const Line& row);

  const LogFormats* formats_;
  Forms* forms_;
  size_t taken_ = 0;
  std::array<uint32_t, 4> widths_behind_{};
  size_t edge_ = 0;  // Zero while none is known.
  bool keeps_spaces_ = false;
  std::string joined_;
  bool joining_ = false;
  Line joined_line_;
};

}  // namespace inferdiag::core
