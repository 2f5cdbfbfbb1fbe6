#pragma once

#include <string>
#include <string_view>

#include "base/json_writer.h"
#include "log/decoder.h"
#include "log/record_reader.h"

namespace inferdiag::core {

// A log as JSON Lines, one for each record that has a message.
class Parser {
 public:
  // Each record begins with the members of `envelope`.
  Parser(const Dialect& dialect, JsonOut envelope) : envelope_(std::move(envelope)), reader_(dialect, *forms_) {}

  // Both return the records that have become whole.
  [[nodiscard]] std::string Feed(std::string_view chunk);
  [[nodiscard]] std::string Finish();

  bool damaged() const { return decoder_.damaged(); }

 private:
  void Write(const Record& record, std::string& lines) const;

  JsonOut envelope_;
  Decoder decoder_;
  std::unique_ptr<Forms> forms_ = std::make_unique<Forms>();
  RecordReader reader_;
};

}  // namespace inferdiag::core
