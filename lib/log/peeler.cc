#include "log/peeler.h"

#include <utility>

#include "base/json_reader.h"
#include "base/limits.h"
#include "log/plain_text.h"

namespace inferdiag::core {
namespace {

// Docker cuts lines at this size, and only the last piece ends with a line feed.
constexpr size_t kDockerPieceBytes = 16 * limits::kKiB;

bool IsInStream(const Peeling& peeling) { return peeling.prefix->kind != Prefix::Kind::kHeader; }

bool Tags(const Peeling& peeling) {
  return peeling.prefix->kind == Prefix::Kind::kHeader || peeling.prefix->kind == Prefix::Kind::kProcess;
}

bool FitsInLayout(const Peeling& peeling, bool after_header) {
  const Prefix::Kind kind = peeling.prefix->kind;
  if (!peeling.prefix->json_fields.empty() || peeling.more_follows || peeling.repeats.size > 0) return false;
  return kind != Prefix::Kind::kProgress && (kind != Prefix::Kind::kTag || !after_header);
}

// From what is already settled about the line and its parts. Null if that is not enough, or it takes more than a
// layout.
[[gnu::noinline]] std::unique_ptr<Form::Layout> LayoutOf(const Formed line, Forms& forms) {
  Form::Layout layout;
  Formed text = line;
  for (size_t count = 0;; ++count) {
    const std::unique_ptr<Peeling>* settled = text.form->peeling.Settled();
    if (settled == nullptr || count == limits::kPrefixesPerLine) return nullptr;
    if (*settled == nullptr) break;
    const Peeling& peeling = **settled;
    const Prefix::Kind kind = peeling.prefix->kind;
    if (!FitsInLayout(peeling, layout.has_header)) return nullptr;
    if (peeling.time.size > 0) layout.time = Span::Of(peeling.time.In(text.text), line.text);
    if (peeling.logger.size > 0) layout.logger = Span::Of(peeling.logger.In(text.text), line.text);
    layout.level = peeling.level.value_or(layout.level);
    layout.has_header = layout.has_header || kind == Prefix::Kind::kHeader;
    layout.tagged = layout.tagged || Tags(peeling);
    if (!peeling.names.empty()) layout.naming.emplace_back(&peeling, text.text.data() - line.text.data());
    text = forms.PartOf(text, peeling.rest.In(text.text));
  }
  const Formed message = forms.PartOf(text, Trim(text.text));
  layout.indent = message.text.data() - text.text.data();
  layout.message = Span::Of(message.text, line.text);
  layout.form = message.form;
  if (!message.text.empty()) {
    Form::Fit* fit = message.form->fit.Settled();
    if (fit == nullptr) return nullptr;
    if (fit->shape != nullptr) layout.fit = fit;
    const bool may_teach_prefix = fit->shape != nullptr && fit->shape->kind == Shape::Kind::kFrame;
    if (may_teach_prefix && (!fit->spans || !Trim(fit->spans->Group("lead", message.text)).empty())) return nullptr;
  }
  return std::make_unique<Form::Layout>(std::move(layout));
}

}  // namespace

void Peeler::Feed(const Line& line, RecordSink sink) {
  if (line.may_go_on || line.part != Line::Part::kFirst || learned_size_ > 0 || !pieces_.empty()) {
    return WorkOut(line, sink);
  }
  std::unique_ptr<Form::Layout>& layout = line.form->layout;
  if (!layout) layout = LayoutOf({line.text, line.form}, *forms_);
  return layout ? Follow(*layout, line, sink) : WorkOut(line, sink);
}

void Peeler::Follow(const Form::Layout& layout, const Line& line, RecordSink sink) {
  Begin(line.number);
  if (layout.time.size > 0) record_.time = layout.time.In(line.text);
  if (layout.logger.size > 0) record_.logger = StableHash(layout.logger.In(line.text));
  if (!layout.naming.empty()) writers_.KeepInBounds(*record_.writer);
  for (const auto& [peeling, begin] : layout.naming) {
    const std::string_view text(line.text.data() + begin, line.text.size() - begin);
    record_.writer = &writers_.Named(*record_.writer, peeling->names, text, IsInStream(*peeling));
  }
  record_.level = layout.level;
  record_.has_header = layout.has_header;
  record_.tagged = layout.tagged;
  record_.position = ++position_;
  record_.indent = layout.indent;
  record_.message = layout.message.In(line.text);
  record_.form = layout.form;
  record_.fit = layout.fit;
  sink(record_);
}

[[gnu::noinline]] void Peeler::WorkOut(const Line& line, RecordSink sink) {
  if (line.part == Line::Part::kOverflow) {
    record_.overflow = true;
    return Emit({line.text, line.form}, sink);
  }
  if (line.part == Line::Part::kFirst) {
    Begin(line.number);
  } else if (Trim(line.text).empty()) {
    return;
  } else {
    Resume();
  }
  writers_.KeepInBounds(*record_.writer);
  Peel({line.text, line.form}, limits::kPrefixesPerLine, sink);
}

void Peeler::Finish(RecordSink sink) {
  if (!pieces_.empty()) JoinPieces("", false, limits::kPrefixesPerLine, sink);
}

void Peeler::Begin(int64_t line) {
  transport_.reset();
  record_.line = line;
  record_.writer = &writers_.nobody();
  record_.time.clear();
  record_.logger = 0;
  record_.level = Level::kUnknown;
  record_.has_header = record_.tagged = record_.overflow = false;
  record_.repeats = 1;
}

void Peeler::Resume() {
  if (transport_) {
    record_ = *transport_;
  } else {
    Begin(record_.line);
  }
}

void Peeler::Peel(Formed text, size_t budget, RecordSink sink) {
  for (; budget > 0; --budget) {
    const Peeling* peeling = dialect_->PeelingOf(text, record_.has_header, *forms_);
    if (peeling == nullptr) break;
    const Prefix::Kind kind = peeling->prefix->kind;
    if (!peeling->prefix->json_fields.empty()) {
      if (Unpack(*peeling->prefix, text.text, budget - 1, sink)) return;
      break;
    }
    if (kind == Prefix::Kind::kProgress) {
      if (peeling->is_all) break;  // A progress bar with nothing after it is the message.
      Resume();
    }
    Apply(*peeling, text.text, IsInStream(*peeling));
    if (kind == Prefix::Kind::kTransport) {
      if (!record_.tagged) transport_ = record_;
      if (peeling->more_follows || !pieces_.empty()) {
        return JoinPieces(peeling->rest.In(text.text), peeling->more_follows, budget - 1, sink);
      }
    }
    text = forms_->PartOf(text, peeling->rest.In(text.text));
  }
  Emit(text, sink);
}

void Peeler::Apply(const Peeling& peeling, std::string_view text, bool in_stream) {
  if (peeling.time.size > 0) record_.time = peeling.time.In(text);
  if (peeling.logger.size > 0) record_.logger = StableHash(peeling.logger.In(text));
  if (peeling.level) record_.level = *peeling.level;
  if (peeling.repeats.size > 0) {
    record_.repeats = std::clamp<int64_t>(ParseInteger(peeling.repeats.In(text)).value_or(1), 1, INT32_MAX);
  }
  if (!peeling.names.empty()) record_.writer = &writers_.Named(*record_.writer, peeling.names, text, in_stream);
  if (peeling.prefix->kind == Prefix::Kind::kHeader) record_.has_header = true;
  if (Tags(peeling)) record_.tagged = true;
}

bool Peeler::Unpack(const Prefix& prefix, std::string_view text, size_t budget, RecordSink sink) {
  std::optional<std::string> message;
  Peeling peeling{.prefix = &prefix};
  std::string values;
  ForEachStringMember(text, [&](std::string_view key, std::string_view value) {
    const auto field = prefix.json_fields.find(key);
    if (field == prefix.json_fields.end()) return;
    if (field->second == "message") {
      message = message ? message->append("\n").append(value) : std::string(value);
    } else if (!value.empty()) {
      const size_t begin = values.size();
      values += Head(value, limits::kValueBytes);
      AddField(field->second, std::string_view(values).substr(begin), values, peeling);
    }
  });
  if (!message) return false;
  Apply(peeling, values, false);
  transport_ = record_;
  JoinPieces(*message, message->size() >= kDockerPieceBytes && !message->ends_with('\n'), budget, sink);
  return true;
}

void Peeler::JoinPieces(std::string_view piece, bool more_follow, size_t budget, RecordSink sink) {
  Resume();
  if (pieces_.empty()) pieces_line_ = record_.line;
  pieces_ += piece;
  if (more_follow && pieces_.size() < limits::kLineBytes) return;

  // What was inside has not been through the earlier stages: it may hold line breaks and colours.
  const std::string whole = std::exchange(pieces_, {});
  Record outer = record_;
  outer.line = pieces_line_;
  const auto peel = [&](const Line& line) {
    std::string buffer;
    const Formed text = PlainText(forms_->Of(line.text), *forms_, buffer);
    if (line.part == Line::Part::kFirst) transport_ = outer;
    if (line.part != Line::Part::kFirst && Trim(text.text).empty()) return;
    Resume();
    Peel(text, budget, sink);
  };
  LineSplitter splitter;
  splitter.Feed(whole, peel);
  splitter.Finish(peel);
}

Formed Peeler::WithoutLearnedPrefix(Formed text) {
  if (learned_size_ > 0 && Generalize(text.text.substr(0, learned_size_)) == learned_prefix_) {
    return forms_->PartOf(text, text.text.substr(std::min(learned_size_, text.text.size())));
  }
  learned_size_ = 0;
  return text;
}

void Peeler::Emit(Formed text, RecordSink sink) {
  text = WithoutLearnedPrefix(text);
  const std::string_view message = Trim(text.text);
  record_.position = ++position_;
  record_.indent = static_cast<size_t>(message.data() - text.text.data());
  record_.SetMessage(forms_->PartOf(text, message), *dialect_, *forms_);
  // Whatever stands before a frame is a prefix, and the traceback's other lines will have it too.
  if (record_.kind() == Shape::Kind::kFrame && learned_size_ == 0) {
    if (const std::string_view lead = Trim(record_.ShapeGroup("lead")); !lead.empty()) {
      learned_size_ = record_.indent + lead.size();
      learned_prefix_ = Generalize(text.text.substr(0, learned_size_));
      return Emit(text, sink);
    }
  }
  sink(record_);
}

}  // namespace inferdiag::core
