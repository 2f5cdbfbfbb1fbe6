#include "log/peeler.h"

#include <utility>

#include "base/json_reader.h"
#include "base/limits.h"
#include "log/plain_text.h"

namespace inferdiag::core {
namespace {

// Docker cuts lines at this size, and only the last piece ends with a line feed.
constexpr size_t kDockerPieceBytes = 16 * limits::kKiB;

}  // namespace

void Peeler::Feed(const Line& line, RecordSink sink) {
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

// Member by member, to keep the strings' memory.
void Peeler::Begin(int64_t line) {
  transport_.reset();
  record_.line = line;
  record_.writer = &writers_.nobody();
  record_.time.clear();
  record_.logger.clear();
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
    Apply(*peeling, text.text, kind != Prefix::Kind::kHeader);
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
  if (peeling.logger.size > 0) record_.logger = peeling.logger.In(text);
  if (peeling.level) record_.level = *peeling.level;
  if (peeling.repeats.size > 0) {
    record_.repeats = std::clamp<int64_t>(ParseInteger(peeling.repeats.In(text)).value_or(1), 1, INT32_MAX);
  }
  if (!peeling.names.empty()) record_.writer = &writers_.Named(*record_.writer, peeling.names, text, in_stream);
  const Prefix::Kind kind = peeling.prefix->kind;
  if (kind == Prefix::Kind::kHeader) record_.has_header = true;
  if (kind == Prefix::Kind::kHeader || kind == Prefix::Kind::kProcess) record_.tagged = true;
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
    const Formed text = PlainText(line.text, *forms_, buffer);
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
