#pragma once

#include <string>
#include <string_view>

#include "log/json/json_records.h"
#include "log/json/structured_record.h"
#include "log/lines/line_splitter.h"
#include "log/parse/layout.h"
#include "log/parse/log_formats.h"
#include "log/parse/record.h"

namespace inferdiag::core {

// Makes records of lines, by taking off one prefix after another.
class PrefixParser {
 public:
  PrefixParser(const LogFormats& formats, Forms& forms) : formats_(&formats), forms_(&forms) { Begin(0); }

  [[gnu::always_inline]] void Feed(const Line& line, RecordSink sink) {
    const LineForm::Layout& layout = line.form->layout;
    if (!is_at_rest() || line.end == Line::End::kNone || line.part == Line::Part::kOverflow) return WorkOut(line, sink);
    if (layout.form == nullptr && !LayOut(line.text, *line.form, *formats_, *forms_)) return WorkOut(line, sink);
    if (!line.IsWhole() && !StandsApart(line)) return WorkOut(line, sink);

    Record record;
    record.SetMessage({layout.message.In(line.text), layout.form}, *formats_, *forms_);
    if (!UnknownPrefixOf(record).empty()) return WorkOut(line, sink);
    record.line = line.number;
    record.position = ++position_;
    record.echoes = echoes_;
    record.writer = &WriterOf(line);
    record.level = layout.level;
    record.has_header = layout.has_header;
    record.tagged = layout.tagged;
    record.lasts = line.lasts;
    record.indent = layout.indent;
    record.time.Borrow(layout.time.In(line.text), line.lasts);
    record.logger.Borrow(layout.logger.In(line.text), true);
    sink(record);
  }
  // Of a line that has a layout.
  [[gnu::always_inline]] const Writer& WriterOf(const Line& line) {
    return writers_.Of(line.form->layout.naming, line.text);
  }
  // For a line that is left out, which only one that is at rest may be.
  void Skip() {
    ++position_;
    ++echoes_;
  }
  bool is_at_rest() const { return learned_size_ == 0 && pieces_.empty(); }
  void Finish(RecordSink sink);
  // Between lines.
  void KeepInBounds();

 private:
  // Whatever stands before a frame is a prefix, and the traceback's other lines will have it too.
  static std::string_view UnknownPrefixOf(const Record& record) {
    return record.kind == Shape::Kind::kFrame ? Trim(record.ShapeGroup("lead")) : std::string_view();
  }

  // Whether a part of a line, which has a layout, shares no prefix with the other parts.
  bool StandsApart(const Line& part);
  // For a line that its layout does not do for.
  void WorkOut(const Line& line, RecordSink sink);
  void Begin(int64_t line);
  void Resume();
  void Peel(FormedLine text, size_t budget, RecordSink sink);
  // Passes on the lines that a JSON record holds. False if the text is still to be read as it stands.
  bool Unpack(const Prefix& prefix, std::string_view text, size_t budget, RecordSink sink);
  void ApplyFields(const Prefix& prefix, const StructuredRecord& record);
  void Apply(const Peeling& peeling, std::string_view text);
  void JoinPieces(std::string_view piece, bool more_follow, size_t budget, RecordSink sink);
  void Emit(FormedLine text, RecordSink sink);
  FormedLine WithoutLearnedPrefix(FormedLine text);

  const LogFormats* formats_;
  Forms* forms_;
  Writers writers_;
  Record record_;                    // The last that was worked out.
  std::optional<Record> transport_;  // What the outermost prefixes said, which holds for every part of the line.
  bool text_lasts_ = false;          // Of what is being worked out.
  int64_t position_ = 0;
  size_t echoes_ = 0;
  JsonLineReader json_lines_;
  std::string pieces_;  // A long line that a container runtime cut up.
  int64_t pieces_line_ = 0;
  std::string learned_prefix_;  // Generalized; seen before a frame, and in no known dialect.
  size_t learned_size_ = 0;
};

}  // namespace inferdiag::core
