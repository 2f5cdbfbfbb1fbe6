#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/exports/export_reader.h"
#include "input/files/file_format.h"
#include "input/unread.h"
#include "log/lines/decoder.h"

namespace inferdiag::core {

// The bytes of one file or stream, in whatever form, to the text of a plain log:
//
//   bytes -> FormatOf() -+-> Decoder (gzip, UTF-16) -> ExportReader (JSON, CSV, order...) -> text
//                        +-> archive(), for the caller to give to ReadArchive() at the end
//
// A copy goes on by itself from the same place.
class InputReader {
 public:
  using Sink = ExportReader::Sink;

  InputReader(const LogFormats& formats, Forms& forms, ExportReader::Order order)
      : preview_(formats, forms), exports_(preview_, order) {}

  void Feed(std::string_view chunk, Sink sink);
  // Passes on the text that is held back, for a caller that has something to put after it.
  void Flush(Sink sink);
  // Returns what was not read, under this name.
  [[nodiscard]] std::vector<Unread> Finish(const std::string& name, Sink sink);

  // Once it has finished: the bytes of an input that is an archive, and otherwise none.
  std::string_view archive() const { return format_.kind == FileFormat::Kind::kArchive ? held_ : std::string_view(); }
  // Whether its gzip data has been found to be corrupt.
  bool damaged() const { return decoder_.damaged(); }
  const LineMap& line_map() const { return exports_.line_map(); }

 private:
  bool ShowsFormat() const;
  void Settle(Sink sink);
  void Take(std::string_view chunk, Sink sink);

  LinePreviewer preview_;
  bool is_settled_ = false;
  FileFormat format_;
  std::string held_;  // The first bytes until they are settled, and then an archive's.
  bool is_too_large_ = false;
  Decoder decoder_;
  ExportReader exports_;

  // For ChunksAreLines().
  std::vector<size_t> chunk_ends_;
  bool chunk_ended_line_ = false;
  bool chunks_are_lines_ = false;
  bool has_line_break_ = false;
  size_t chunks_ = 0;
};

}  // namespace inferdiag::core
