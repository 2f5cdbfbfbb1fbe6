#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>

#include "input/exports/extracted_log.h"
#include "input/exports/line_order.h"
#include "input/line_map.h"
#include "input/line_preview.h"
#include "input/unread.h"

namespace inferdiag::core {

// Turns decoded text into a plain log that has its oldest line first.
//
// It holds the first lines back until they show the text's form. A plain log then streams through untouched. Any other
// form is held to its end, and only then is the log taken out of it. Where chunks end makes no difference, and a copy
// goes on by itself from the same place.
class ExportReader {
 public:
  using Sink = absl::FunctionRef<void(std::string_view)>;
  enum class Order { kOldestFirst, kAsInFile };

  ExportReader(const LinePreviewer& preview, Order order) : preview_(preview), order_(order) {}

  void Feed(std::string_view text, Sink sink);
  // Passes on all that is held. Text that is fed afterwards is taken to be plain.
  void Flush(Sink sink);

  // It knows each line before the sink gets that line.
  const LineMap& line_map() const { return line_map_; }
  // Without a file's name.
  const std::optional<Unread>& unread() const { return unread_; }

 private:
  enum class Form { kUndecided, kPlain, kNewestFirst, kJson, kTable, kWebPage, kEscaped };

  void TryReturnsAsLineEnds();
  void Examine();
  Form FormShownBy(std::string_view line);
  Form FormByOrder() const;
  void Reconsider(Sink sink);
  ExtractedLog Extract(std::string_view file) const;
  void PassOn(ExtractedLog log, std::string_view file, Sink sink);

  LinePreviewer preview_;
  Order order_;
  Form form_ = Form::kUndecided;
  std::string held_;
  size_t examined_ = 0;
  size_t lines_ = 0;  // That were examined and are not blank.
  bool saw_log_line_ = false;
  bool ends_lines_with_return_ = false;
  OrderTally tally_;
  LineMap line_map_;
  std::optional<Unread> unread_;
};

}  // namespace inferdiag::core
