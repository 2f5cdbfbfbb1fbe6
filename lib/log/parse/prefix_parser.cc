#include "log/parse/prefix_parser.h"

#include <utility>

#include "base/limits.h"
#include "base/text_store.h"
#include "log/json/json_records.h"
#include "log/lines/normalize.h"

namespace inferdiag::core {
namespace {

// Docker cuts lines at this size, and only the last piece ends with a line feed.
constexpr size_t kDockerPieceBytes = 16 * limits::kKiB;

}  // namespace

bool PrefixParser::StandsApart(const Line& part) {
  const LineForm::Layout& layout = part.form->layout;
  if (layout.has_transport || layout.message.size == 0) return false;
  if (part.part == Line::Part::kFirst) Begin(part.number);
  return !transport_ && record_.line == part.number;
}

[[gnu::noinline]] void PrefixParser::WorkOut(const Line& line, RecordSink sink) {
  text_lasts_ = line.lasts;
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
  Peel({line.text, line.form}, limits::kPrefixesPerLine, sink);
}

void PrefixParser::KeepInBounds() {
  writers_.KeepInBounds(*record_.writer, transport_ ? *transport_->writer : writers_.nobody());
}

void PrefixParser::Finish(RecordSink sink) {
  if (!pieces_.empty()) JoinPieces("", false, limits::kPrefixesPerLine, sink);
}

void PrefixParser::Begin(int64_t line) {
  transport_.reset();
  record_.line = line;
  record_.writer = &writers_.nobody();
  record_.time.clear();
  record_.logger.clear();
  record_.level = record_.record_level = Level::kUnknown;
  record_.has_header = record_.tagged = record_.overflow = false;
  record_.repeats = 1;
}

void PrefixParser::Resume() {
  if (transport_) {
    record_ = *transport_;
  } else {
    Begin(record_.line);
  }
}

void PrefixParser::Peel(FormedLine text, size_t budget, RecordSink sink) {
  for (; budget > 0; --budget) {
    const Peeling* peeling = formats_->prefixes().PeelingOf(text, record_.has_header, *forms_);
    if (peeling == nullptr || IsMessage(*peeling, text.text)) break;
    const Prefix::Kind kind = peeling->prefix->kind;
    if (!peeling->prefix->json_fields.empty()) {
      if (Unpack(*peeling->prefix, text.text, budget - 1, sink)) return;
      break;
    }
    if (kind == Prefix::Kind::kProgress) Resume();
    const bool is_outermost = !record_.tagged;
    Apply(*peeling, text.text);
    if (kind == Prefix::Kind::kTransport) {
      if (is_outermost) transport_ = record_;
      if (peeling->more_follows || !pieces_.empty()) {
        return JoinPieces(peeling->RestOf(text.text), peeling->more_follows, budget - 1, sink);
      }
    }
    text = forms_->OfLine(peeling->RestOf(text.text));
  }
  Emit(text, sink);
}

void PrefixParser::Apply(const Peeling& peeling, std::string_view text) {
  if (peeling.time.size > 0) record_.time = peeling.time.In(text);
  if (peeling.logger.size > 0) record_.logger = peeling.logger.In(text);
  if (peeling.level) record_.level = *peeling.level;
  if (peeling.record_level) {
    record_.record_level = *peeling.record_level;
    if (record_.record_level >= Level::kWarning) record_.level = record_.record_level;
    record_.tagged = true;
  }
  if (peeling.repeats.size > 0) {
    record_.repeats = std::clamp<int64_t>(ParseInteger(peeling.repeats.In(text)).value_or(1), 1, INT32_MAX);
  }
  if (!peeling.names.empty()) record_.writer = &writers_.Named(*record_.writer, peeling, text);
  if (peeling.prefix->kind == Prefix::Kind::kHeader) record_.has_header = true;
  if (peeling.prefix->Tags()) record_.tagged = true;
}

bool PrefixParser::Unpack(const Prefix& prefix, std::string_view text, size_t budget, RecordSink sink) {
  std::optional<JsonRecords> whole = json_lines_.Read(text, prefix.json_fields);
  const std::string repaired = whole ? "" : ValidUtf8(text);
  if (!whole) text = repaired;
  JsonRecords found = whole ? *std::move(whole) : ReadJsonRecords(text, prefix.json_fields);
  std::erase_if(found.records, [](const StructuredRecord& it) { return it.is_guessed; });
  // Another writer's text may follow a record on its line, or stand where a record was cut off.
  const bool keeps_text =
      !Trim(text.substr(found.size), " ,\t").empty() || std::ranges::any_of(found.records, &StructuredRecord::is_reply);
  const Record outer = record_;
  for (const StructuredRecord& record : found.records) {
    record_ = outer;
    ApplyFields(prefix, record);
    transport_ = record_;
    std::string message;
    for (const StructuredRecord::Passage& passage : record.passages) {
      message.append(message.empty() || message.ends_with('\n') ? "" : "\n").append(passage.text);
    }
    const bool is_piece = record.level == Level::kUnknown && message.size() >= kDockerPieceBytes &&
                          message.find('\n') == std::string::npos;
    if (pieces_.empty() && message.empty()) message = "\n";
    JoinPieces(message, is_piece, budget, sink);
  }
  if (found.records.empty() || !keeps_text) return !found.records.empty();
  Resume();
  return false;
}

void PrefixParser::ApplyFields(const Prefix& prefix, const StructuredRecord& record) {
  Peeling peeling{.prefix = &prefix};
  std::string values;
  for (const auto& [role, value] : record.fields) {
    values += value;
    peeling.AddField(NameOf(role), std::string_view(values).substr(values.size() - value.size()), values);
  }
  if (record.level != Level::kUnknown) {
    (prefix.kind == Prefix::Kind::kHeader ? peeling.level : peeling.record_level) = record.level;
  }
  Apply(peeling, values);
}

void PrefixParser::JoinPieces(std::string_view piece, bool more_follow, size_t budget, RecordSink sink) {
  Resume();
  if (pieces_.empty()) pieces_line_ = record_.line;
  pieces_ += piece;
  if (more_follow && pieces_.size() < limits::kLineBytes) return;

  text_lasts_ = false;
  // What was inside has not been through the earlier stages: it may hold line breaks and colours.
  const std::string whole = std::exchange(pieces_, {});
  Record outer = record_;
  outer.line = pieces_line_;
  const auto peel = [&](const Line& line) {
    TextStore store;
    const FormedLine text = NormalizeText(forms_->OfLine(line.text), *forms_, store);
    if (line.part == Line::Part::kFirst) transport_ = outer;
    if (line.part != Line::Part::kFirst && Trim(text.text).empty()) return;
    Resume();
    Peel(text, budget, sink);
  };
  LineSplitter splitter;
  splitter.Feed(whole, peel);
  splitter.Finish(peel);
}

FormedLine PrefixParser::WithoutLearnedPrefix(FormedLine text) {
  if (learned_size_ > 0 && MaskNumbers(text.text.substr(0, learned_size_)) == learned_prefix_) {
    return forms_->OfLine(text.text.substr(std::min(learned_size_, text.text.size())));
  }
  learned_size_ = 0;
  return text;
}

void PrefixParser::Emit(FormedLine text, RecordSink sink) {
  text = WithoutLearnedPrefix(text);
  record_.SetMessage(forms_->Trimmed(text), *formats_, *forms_);
  record_.lasts = text_lasts_;
  record_.position = ++position_;
  record_.echoes = echoes_;
  record_.indent = static_cast<size_t>(record_.message.data() - text.text.data());
  if (const std::string_view prefix = UnknownPrefixOf(record_); learned_size_ == 0 && !prefix.empty()) {
    learned_size_ = record_.indent + prefix.size();
    learned_prefix_ = MaskNumbers(text.text.substr(0, learned_size_));
    return Emit(text, sink);
  }
  sink(record_);
}

}  // namespace inferdiag::core
