#pragma once

#include <string>
#include <string_view>

#include "log/decoder.h"
#include "log/record_reader.h"

namespace inferdiag::core {

// A log as JSON Lines, one for each record that has a message.
class Parser {
 public:
  explicit Parser(const Dialect& dialect) : reader_(dialect, *forms_) {}

  // Both return the records that have become whole.
  [[nodiscard]] std::string Feed(std::string_view chunk);
  [[nodiscard]] std::string Finish();

  bool damaged() const { return decoder_.damaged(); }

 private:
  Decoder decoder_;
  std::unique_ptr<Forms> forms_ = std::make_unique<Forms>();
  RecordReader reader_;
};

}  // namespace inferdiag::core
