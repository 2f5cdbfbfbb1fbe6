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

  // Takes a line and gives an earlier one, or null. What it gives lasts until the next call.
  const Line* Exchange(const Line& line);
  // Likewise for a line that it still has, until it is empty.
  const Line* Release();
  bool empty() const { return count_ == 0; }

  // Copies the lines that it has, whose texts it otherwise only points to. Call it before copying the unwrapper.
  void Keep();

 private:
  static constexpr size_t kLookahead = 12;
  static constexpr size_t kLookbehind = 4;

  struct Row {
    Row() = default;
    // Only of a row that has been kept.
    Row(const Row& other)
        : line(other.line), width(other.width), ends_paragraph(other.ends_paragraph), bytes(other.bytes) {
      line.text = std::string_view(bytes).substr(0, line.text.size());
    }
    Row& operator=(const Row&) = delete;

    Line line;
    uint32_t width = 0;
    bool ends_paragraph = true;
    std::string bytes;  // It only grows, so that keeping a line is one copy.
  };

  enum class Start { kNone, kPossible, kCertain };

  const Row& Ahead(size_t distance) const { return rows_[(first_ + distance) % rows_.size()]; }
  Row& Ahead(size_t distance) { return rows_[(first_ + distance) % rows_.size()]; }
  void RenewForms();
  const Line* Join(const Row& row, bool goes_on);
  bool MayBeAtEdge(size_t width) const;
  bool IsAtEdge(size_t width);
  bool GoesOn();
  Start StartOf(const Row& row);

  const Dialect* dialect_;
  Forms* forms_;
  uint64_t generation_ = 0;  // Of the rows' forms.
  std::array<Row, std::bit_ceil(kLookahead + 1)> rows_;
  size_t first_ = 0;
  size_t count_ = 0;
  size_t borrowed_ = 0;  // How many of the newest lines have not been kept.
  std::array<uint32_t, kLookbehind> widths_behind_{};
  size_t edge_ = 0;  // Zero while none is known.
  bool keeps_spaces_ = false;
  std::string joined_;
  bool joining_ = false;
  Line joined_line_;
};

}  // namespace inferdiag::core
