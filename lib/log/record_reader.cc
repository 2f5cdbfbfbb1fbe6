#include "log/record_reader.h"

#include "log/plain_text.h"

namespace inferdiag::core {

void RecordReader::Feed(std::string_view chunk, RecordSink sink) {
  splitter_.Feed(chunk, [&](const Line& line) { Take(line, sink); });
  unwrapper_.Keep();
}

void RecordReader::Finish(RecordSink sink) {
  splitter_.Finish([&](const Line& line) { Take(line, sink); });
  while (!unwrapper_.empty()) {
    if (const Line* line = unwrapper_.Release()) peeler_.Feed(*line, sink);
  }
  peeler_.Finish(sink);
}

void RecordReader::Insert(std::string_view text, RecordSink sink) {
  Finish(sink);
  peeler_.Feed({0, text, forms_->Of(text).form}, sink);
}

void RecordReader::CountAfresh(RecordSink sink) {
  Finish(sink);
  splitter_.CountAfresh();
}

[[gnu::always_inline]] inline void RecordReader::Take(Line line, RecordSink sink) {
  forms_->KeepInBounds();
  line.form = forms_->Of(line.text).form;
  if (!line.form->is_always_plain) {
    const Formed plain = PlainText({line.text, line.form}, *forms_, plain_);
    line.in_chunk = line.in_chunk && plain.text.data() == line.text.data();
    line.text = plain.text;
    line.form = plain.form;
  }
  if (const Line* whole = unwrapper_.Exchange(line)) peeler_.Feed(*whole, sink);
  if (!line.in_chunk) unwrapper_.Keep();
}

}  // namespace inferdiag::core
