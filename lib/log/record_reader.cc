#include "log/record_reader.h"

#include "log/plain_text.h"

namespace inferdiag::core {

void RecordReader::Feed(std::string_view chunk, RecordSink sink) {
  splitter_.Feed(chunk, [&](const Line& line) { Take(line, sink); });
}

void RecordReader::Finish(RecordSink sink) {
  splitter_.Finish([&](const Line& line) { Take(line, sink); });
  unwrapper_.Finish([&](const Line& line) { peeler_.Feed(line, sink); });
  peeler_.Finish(sink);
}

void RecordReader::Insert(std::string_view text, RecordSink sink) {
  Finish(sink);
  peeler_.Feed({0, Line::Part::kFirst, text, forms_->Of(text).form}, sink);
}

void RecordReader::CountAfresh(RecordSink sink) {
  Finish(sink);
  splitter_.CountAfresh();
}

void RecordReader::Take(const Line& line, RecordSink sink) {
  forms_->KeepInBounds();
  const Formed plain = PlainText(line.text, *forms_, plain_);
  unwrapper_.Feed({line.number, line.part, plain.text, plain.form},
                  [&](const Line& whole) { peeler_.Feed(whole, sink); });
}

}  // namespace inferdiag::core
