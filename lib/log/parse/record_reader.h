#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "log/lines/line_splitter.h"
#include "log/lines/unwrapper.h"
#include "log/parse/prefix_parser.h"
#include "log/parse/record.h"

namespace inferdiag::core {

// Decoded bytes to records. A copy goes on by itself from the same place.
class RecordReader {
 public:
  // Whoever takes the records may offer these, to be served faster.
  struct Terms {
    // Copies what was borrowed from records, which is about to go. It must not throw.
    absl::FunctionRef<void()> keep;
    // Whether nothing is open that this writer's next line could be part of, so that Echoes may be left out.
    absl::FunctionRef<bool(const Writer&)> is_at_rest;
  };

  RecordReader(const LogFormats& formats, Forms& forms)
      : formats_(&formats), forms_(&forms), unwrapper_(formats, forms), prefix_parser_(formats, forms) {}

  void Feed(std::string_view chunk, RecordSink sink, const Terms* terms = nullptr);
  void Finish(RecordSink sink);
  // A line that is not of the input, and has the number 0. It comes after all that has been fed.
  void Insert(std::string_view text, RecordSink sink);
  // For a file that was rotated.
  void CountAfresh(RecordSink sink);
  // For lines that will never be fed.
  void Skip(int64_t lines, RecordSink sink);

  bool saw_overflow() const { return splitter_.saw_overflow(); }

 private:
  // A plain line that the unwrapper cannot yet see far enough beyond.
  struct Waiting {
    Line line;
    std::string text;
  };
  class Batch;

  // Passes on all but the last `spared` lines, which then wait.
  void Read(Batch& batch, size_t spared, RecordSink sink, const Terms* terms = nullptr);
  void Wait(std::span<const Line> lines);

  const LogFormats* formats_;
  Forms* forms_;
  LineSplitter splitter_;
  std::vector<Waiting> waiting_;
  Unwrapper unwrapper_;
  PrefixParser prefix_parser_;
};

}  // namespace inferdiag::core
