#include "log/parse/record_reader.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <optional>

#include "base/text_store.h"
#include "log/lines/normalize.h"
#include "log/parse/echoes.h"

namespace inferdiag::core {

// The lines that were waiting and those of a piece of the input. Each step is taken for them all before the next, which
// keeps its code and branches warm and lets the forms be fetched ahead.
class RecordReader::Batch {
 public:
  static constexpr size_t kBytes = 64 * limits::kKiB;

  Batch(std::span<const Waiting> waiting, size_t bytes) : waited_(waiting.size()) {
    constexpr size_t kShortLineBytes = 64;
    lines_.reserve(waiting.size() + bytes / kShortLineBytes + 1);
    for (const Waiting& one : waiting) lines_.emplace_back(one.line).text = one.text;
  }

  [[gnu::always_inline]] void Add(const Line& line) {
    Line& added = lines_.emplace_back(line);
    if (!line.lasts) added.text = texts_.Copy(line.text);
    added.lasts = true;
  }

  size_t added() const { return lines_.size() - waited_; }

  [[gnu::noinline]] std::span<Line> PlainLines(Forms& forms) {
    forms.Identify(lines_);
    for (Line& line : std::span(lines_).subspan(waited_)) {
      if (!line.form->is_always_plain) {
        const FormedLine plain = NormalizeText({line.text, line.form}, forms, texts_);
        line.text = plain.text;
        line.form = plain.form;
        Prefetch(line.form);
      }
    }
    return lines_;
  }

 private:
  size_t waited_;
  std::vector<Line> lines_;
  TextStore texts_;
};

void RecordReader::Feed(std::string_view chunk, RecordSink sink, const Terms* terms) {
  for (size_t at = 0; at < chunk.size(); at += Batch::kBytes) {
    const std::string_view piece = chunk.substr(at, Batch::kBytes);
    Batch batch(waiting_, piece.size());
    splitter_.Feed(piece, [&](const Line& line) { batch.Add(line); });
    if (batch.added() == 0) continue;
    const absl::Cleanup end_loans = [&] {
      if (terms != nullptr && batch.added() > Unwrapper::kRowsInSight) terms->keep();
    };
    Read(batch, Unwrapper::kRowsInSight, sink, terms);
  }
}

void RecordReader::Finish(RecordSink sink) {
  Batch batch(waiting_, 0);
  splitter_.Finish([&](const Line& line) { batch.Add(line); });
  Read(batch, 0, [&](Record& record) {
    record.time.Keep();
    record.lasts = false;
    sink(record);
  });
  prefix_parser_.Finish(sink);
}

void RecordReader::Insert(std::string_view text, RecordSink sink) {
  Finish(sink);
  prefix_parser_.Feed({0, text, forms_->OfLine(text).form}, sink);
}

void RecordReader::CountAfresh(RecordSink sink) {
  Finish(sink);
  splitter_.CountAfresh();
}

void RecordReader::Skip(int64_t lines, RecordSink sink) {
  Finish(sink);
  splitter_.Skip(lines);
}

void RecordReader::Read(Batch& batch, size_t spared, RecordSink sink, const Terms* terms) {
  constexpr size_t kFetchedAhead = 6;
  forms_->KeepInBounds();
  prefix_parser_.KeepInBounds();
  const std::span<Line> lines = batch.PlainLines(*forms_);
  const size_t passed = lines.size() - std::min(spared, lines.size());
  std::optional<Echoes> echoes;
  if (terms != nullptr && passed > Echoes::kKeptAtEnd) echoes.emplace(*formats_, *forms_);
  for (size_t at = 0, marked = echoes ? 0 : passed; at < passed; ++at) {
    if (at >= marked && Echoes::MayBeginAt(lines.subspan(at)) && prefix_parser_.is_at_rest()) {
      const auto stands_alone = [&](const Line& line) { return terms->is_at_rest(prefix_parser_.WriterOf(line)); };
      marked = at + echoes->Mark(lines.subspan(at, passed - at), stands_alone) + 1;
    }
    if (lines[at].is_echo) {
      prefix_parser_.Skip();
      continue;
    }
    if (const Form* ahead = lines[std::min(at + kFetchedAhead, passed - 1)].form->layout.form) Prefetch(ahead);
    if (const Line* whole = unwrapper_.Take(lines.subspan(at))) prefix_parser_.Feed(*whole, sink);
  }
  Wait(lines.subspan(passed));
}

void RecordReader::Wait(std::span<const Line> lines) {
  // Those that were waiting already have their texts, and the others get the memory of those that have gone.
  const auto kept = static_cast<size_t>(std::ranges::count(lines, false, &Line::lasts));
  std::rotate(waiting_.begin(), waiting_.end() - static_cast<ptrdiff_t>(kept), waiting_.end());
  waiting_.resize(lines.size());
  for (size_t at = kept; at < lines.size(); ++at) {
    waiting_[at].text = lines[at].text;
    waiting_[at].line = lines[at];
    waiting_[at].line.lasts = false;
  }
}

}  // namespace inferdiag::core
