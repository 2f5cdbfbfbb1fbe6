#include "log/records/record_assembler.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"

namespace inferdiag::core {
namespace {

// Docker cuts lines at this size, and only the last piece ends with a line feed.
constexpr size_t kDockerPieceBytes = 16 * limits::kKiB;

// Whatever stands before a frame is a prefix, and the traceback's other lines will have it too.
std::string_view UnknownPrefixOf(const Record& record) {
  // Most frames match a pattern that has no such group, and captures are slow.
  const bool may_have_one =
      record.kind == LineKind::kFrame && record.kind_rule->pattern.source().find("<lead>") != std::string_view::npos;
  return may_have_one ? Trim(record.KindCaptures()["lead"]) : std::string_view();
}

}  // namespace

void RecordAssembler::Feed(const Row& row, RecordSink sink) {
  record_.overflow = row.part == Line::Part::kOverflow;
  if (record_.overflow) return Emit(row.text, row.parsed, sink);
  if (row.part == Line::Part::kFirst) {
    BeginLine(row.number);
  } else if (Trim(row.text).empty()) {
    return;
  } else {
    BeginPart();
  }
  TakePrefixes(row, limits::kPrefixesPerLine, sink);
}

void RecordAssembler::Finish(RecordSink sink) {
  record_.overflow = false;
  if (!pieces_.empty()) JoinPieces("", false, limits::kPrefixesPerLine, sink);
}

void RecordAssembler::BeginLine(int64_t line) {
  transport_.reset();
  header() = {.line = line, .process = process_tags_.none()};
}

void RecordAssembler::BeginPart() {
  if (transport_) {
    header() = *transport_;
  } else {
    BeginLine(record_.line);
  }
}

void RecordAssembler::TakePrefixes(const Row& row, size_t budget, RecordSink sink) {
  std::string_view text = row.text;
  ParsedLine& parsed = record_.has_header ? parser_->Parse(text, true) : *row.parsed;
  for (const ParsedPrefix* prefix : parsed.prefixes) {
    if (budget-- == 0 || prefix->IsMessageOf(text)) break;
    if (!prefix->prefix->json_fields.empty()) {
      if (UnpackJson(*prefix->prefix, text, budget, sink)) return;
      break;
    }
    const Prefix::Kind kind = prefix->prefix->kind;
    if (kind == Prefix::Kind::kProgress) BeginPart();
    const bool is_outermost = !record_.tagged;
    Apply(*prefix, text);
    text = prefix->RestOf(text);
    if (kind != Prefix::Kind::kTransport) continue;
    if (is_outermost) transport_ = header();
    if (prefix->more_follows || !pieces_.empty()) return JoinPieces(text, prefix->more_follows, budget, sink);
  }
  Emit(text, &parsed, sink);
}

void RecordAssembler::Apply(const ParsedPrefix& prefix, std::string_view text) {
  if (prefix.time.size > 0) record_.time = prefix.time.In(text);
  if (prefix.logger.size > 0) record_.logger = StableHash(prefix.logger.In(text));
  if (prefix.level) record_.level = *prefix.level;
  if (prefix.record_level) {
    record_.record_level = *prefix.record_level;
    if (record_.record_level >= Level::kWarning) record_.level = record_.record_level;
    record_.tagged = true;
  }
  if (prefix.repeats.size > 0) {
    record_.repeats = std::clamp<int64_t>(ParseInteger(prefix.repeats.In(text)).value_or(1), 1, INT32_MAX);
  }
  if (!prefix.names.empty()) record_.process = process_tags_.With(*record_.process, prefix, text);
  if (prefix.prefix->kind == Prefix::Kind::kHeader) record_.has_header = true;
  if (prefix.prefix->IsOnlyPrintedByPrograms()) record_.tagged = true;
}

bool RecordAssembler::UnpackJson(const Prefix& prefix, std::string_view text, size_t budget, RecordSink sink) {
  std::optional<JsonRecords> whole = json_lines_.Read(text, prefix.json_fields);
  const std::string repaired = whole ? "" : ValidUtf8(text);
  if (!whole) text = repaired;
  JsonRecords found = whole ? *std::move(whole) : ReadJsonRecords(text, prefix.json_fields);
  std::erase_if(found.records, [](const StructuredRecord& it) { return it.is_guessed; });
  // Another process's text may follow a record on its line, or stand where a record was cut off.
  const bool keeps_text =
      !Trim(text.substr(found.size), " ,\t").empty() || std::ranges::any_of(found.records, &StructuredRecord::is_reply);

  const LineHeader outer = header();
  for (const StructuredRecord& record : found.records) {
    header() = outer;
    ApplyJsonFields(prefix, record);
    transport_ = header();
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
  BeginPart();
  return false;
}

void RecordAssembler::ApplyJsonFields(const Prefix& prefix, const StructuredRecord& record) {
  ParsedPrefix parsed{.prefix = &prefix};
  std::string values;
  for (const auto& [role, value] : record.fields) {
    values += value;
    parsed.AddField(NameOf(role), std::string_view(values).substr(values.size() - value.size()), values);
  }
  if (record.level != Level::kUnknown) {
    (prefix.kind == Prefix::Kind::kHeader ? parsed.level : parsed.record_level) = record.level;
  }
  Apply(parsed, values);
}

void RecordAssembler::JoinPieces(std::string_view piece, bool more_follow, size_t budget, RecordSink sink) {
  BeginPart();
  if (pieces_.empty()) pieces_line_ = record_.line;
  pieces_ += piece;
  if (more_follow && pieces_.size() < limits::kLineBytes) return;

  // The joined text has not been through the earlier stages, so it may hold line breaks and colors.
  const std::string whole = std::exchange(pieces_, {});
  LineHeader outer = header();
  outer.line = pieces_line_;
  const auto take_line = [&](const Line& line) {
    RowTexts texts;
    Row row{line};
    Prepare(row, *parser_, texts);
    if (line.part == Line::Part::kFirst) transport_ = outer;
    if (line.part != Line::Part::kFirst && Trim(row.text).empty()) return;
    BeginPart();
    TakePrefixes(row, budget, sink);
  };
  LineSplitter splitter;
  splitter.Feed(whole, take_line);
  splitter.Finish(take_line);
}

void RecordAssembler::Emit(std::string_view text, ParsedLine* parsed, RecordSink sink) {
  std::string_view rest = text;
  if (unknown_prefix_size_ > 0 && MaskNumbers(text.substr(0, unknown_prefix_size_)) == unknown_prefix_) {
    rest.remove_prefix(std::min(unknown_prefix_size_, text.size()));
  } else {
    unknown_prefix_size_ = 0;
  }
  record_.SetMessage(Trim(rest), *parser_, parsed);
  record_.indent = static_cast<size_t>(record_.message.data() - rest.data());
  ++record_.position;

  if (const std::string_view prefix = unknown_prefix_size_ == 0 ? UnknownPrefixOf(record_) : ""; !prefix.empty()) {
    unknown_prefix_size_ = record_.indent + prefix.size();
    unknown_prefix_ = MaskNumbers(text.substr(0, unknown_prefix_size_));
    return Emit(text, parsed, sink);
  }
  sink(record_);
}

}  // namespace inferdiag::core
