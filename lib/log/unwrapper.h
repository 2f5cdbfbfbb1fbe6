#pragma once

#include <array>
#include <bit>
#include <string>
#include <vector>

#include "log/dialect.h"
#include "log/line_splitter.h"

namespace inferdiag::core {

// Joins lines that a terminal broke at its right edge. The edge shows as a width that several lines reach and their
// neighbours never pass, each time followed by something that no line would start with.
class Unwrapper {
 public:
  Unwrapper(const Dialect& dialect, Forms& forms) : dialect_(&dialect), forms_(&forms) {}

  void Feed(const Line& line, LineSink sink);
  void Finish(LineSink sink);

 private:
  static constexpr size_t kLookahead = 12;
  static constexpr size_t kLookbehind = 4;

  struct Row {
    int64_t number = 0;
    Line::Part part = Line::Part::kFirst;
    std::string bytes;  // It only grows, so that a row is one copy.
    size_t size = 0;
    Form* form = nullptr;
    size_t width = 0;
    bool ends_paragraph = true;

    std::string_view text() const { return {bytes.data(), size}; }
  };

  enum class Start { kNone, kPossible, kCertain };

  const Row& Ahead(size_t distance) const { return rows_[(first_ + distance) % rows_.size()]; }
  void RenewForms();
  void Release(LineSink sink);
  bool MayBeAtEdge(size_t width) const;
  bool IsAtEdge(size_t width);
  bool GoesOn();
  Start StartOf(const Row& row);

  const Dialect* dialect_;
  Forms* forms_;
  uint64_t generation_ = 0;  // Of the rows' forms.
  std::array<Row, std::bit_ceil(kLookahead)> rows_;
  size_t first_ = 0;
  size_t count_ = 0;
  std::array<size_t, kLookbehind> widths_behind_{};
  size_t edge_ = 0;  // Zero while none is known.
  bool keeps_spaces_ = false;
  std::string joined_;
  int64_t joined_number_ = 0;
};

}  // namespace inferdiag::core
