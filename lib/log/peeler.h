#pragma once

#include <string>
#include <string_view>

#include "log/dialect.h"
#include "log/line_splitter.h"
#include "log/record.h"

namespace inferdiag::core {

// Makes records of lines, by taking off one prefix after another.
class Peeler {
 public:
  Peeler(const Dialect& dialect, Forms& forms) : dialect_(&dialect), forms_(&forms) { Begin(0); }

  void Feed(const Line& line, RecordSink sink);
  void Finish(RecordSink sink);

 private:
  void Follow(const Form::Layout& layout, const Line& line, RecordSink sink);
  void WorkOut(const Line& line, RecordSink sink);
  void Begin(int64_t line);
  void Resume();
  void Peel(Formed text, size_t budget, RecordSink sink);
  // False if the line is not the JSON that it looked like.
  bool Unpack(const Prefix& prefix, std::string_view text, size_t budget, RecordSink sink);
  void Apply(const Peeling& peeling, std::string_view text, bool in_stream);
  void JoinPieces(std::string_view piece, bool more_follow, size_t budget, RecordSink sink);
  void Emit(Formed text, RecordSink sink);
  Formed WithoutLearnedPrefix(Formed text);

  const Dialect* dialect_;
  Forms* forms_;
  Writers writers_;
  Record record_;
  std::optional<Record> transport_;  // What the outermost prefixes said, which holds for every part of the line.
  int64_t position_ = 0;
  std::string pieces_;  // A long line that a container runtime cut up.
  int64_t pieces_line_ = 0;
  std::string learned_prefix_;  // Generalized; seen before a frame, and in no known dialect.
  size_t learned_size_ = 0;
};

}  // namespace inferdiag::core
