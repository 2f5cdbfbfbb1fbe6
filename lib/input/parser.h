#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/json/json_writer.h"
#include "input/input_reader.h"
#include "log/records/record_reader.h"

namespace inferdiag::core {

// Converts a log to JSON Lines, for `inferdiag parse`. Each record that has a message gives one line, in file order.
class Parser {
 public:
  // Every output line starts with the members of `envelope`.
  Parser(const LogFormats& formats, JsonOut envelope)
      : envelope_(std::move(envelope)), parser_(std::make_unique<LineParser>(formats)) {}

  // Both return the records that are now complete. All the records of an archive come from Finish().
  [[nodiscard]] std::string Feed(std::string_view chunk);
  [[nodiscard]] std::string Finish();

  // Whether some of the input could not be read.
  bool damaged() const { return damaged_ || input_.reader.damaged(); }

 private:
  struct File {
    std::string name;  // The member's name, if the input is an archive.
    InputReader reader;
    RecordReader records;
  };

  File Open(std::string name) const;
  void Feed(File& file, std::string_view chunk, std::string& lines) const;
  void Finish(File& file, std::string& lines);
  void Write(const File& file, const Record& record, std::string& lines) const;

  JsonOut envelope_;
  std::unique_ptr<LineParser> parser_;
  File input_ = Open("");
  bool damaged_ = false;
};

}  // namespace inferdiag::core
