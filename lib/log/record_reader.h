#pragma once

#include <string>
#include <string_view>

#include "log/line_splitter.h"
#include "log/peeler.h"
#include "log/record.h"
#include "log/unwrapper.h"

namespace inferdiag::core {

// Decoded bytes to records. A copy goes on by itself from the same place.
class RecordReader {
 public:
  RecordReader(const Dialect& dialect, Forms& forms)
      : forms_(&forms), unwrapper_(dialect, forms), peeler_(dialect, forms) {}

  void Feed(std::string_view chunk, RecordSink sink);
  void Finish(RecordSink sink);
  // A line that is not of the input, and has the number 0. It comes after all that has been fed.
  void Insert(std::string_view text, RecordSink sink);
  // For a file that was rotated.
  void CountAfresh(RecordSink sink);

  bool saw_overflow() const { return splitter_.saw_overflow(); }

 private:
  void Take(Line line, RecordSink sink);

  Forms* forms_;
  LineSplitter splitter_;
  std::string plain_;
  Unwrapper unwrapper_;
  Peeler peeler_;
};

}  // namespace inferdiag::core
