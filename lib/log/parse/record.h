#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>

#include "base/clipped.h"
#include "log/parse/log_formats.h"
#include "log/parse/writer.h"

namespace inferdiag::core {

using PrintedTime = Clipped<47>;

// One line with its prefixes peeled. What it points to lasts only while it is being passed on, but see `lasts`.
struct Record {
  int64_t line = 0;
  int64_t position = 0;  // Rises with each record, even within a line.
  size_t echoes = 0;     // How many lines have been left out so far.
  const Writer* writer = nullptr;
  Level level = Level::kUnknown;
  // That of the JSON record which held the line. A wrapper logs a child's whole output as "info", crash and all, so
  // this is the line's own level only from "warning" up.
  Level record_level = Level::kUnknown;
  bool has_header = false;
  bool tagged = false;    // Has a prefix that only a program would write.
  bool overflow = false;  // Goes on from the record before.
  bool lasts = false;     // The message may be borrowed until the chunk ends.
  int64_t repeats = 1;
  size_t indent = 0;
  std::string_view message;  // Without surrounding white space.
  Form* form = nullptr;      // These two are the message's.
  Form::Fit* fit = nullptr;  // Null if it has no shape.
  Shape::Kind kind = Shape::Kind::kPlain;
  Form::Matches matches;  // From the QuoteFilter on.
  PrintedTime time;
  Clipped<UINT8_MAX> logger;

  const ProcessId& process_id() const { return writer->process_id; }
  const std::string& stream() const { return writer->stream; }
  // Zero if there is none.
  uint64_t HashOfLogger() const { return logger.empty() ? 0 : StableHash(logger); }
  Formed formed() const { return {message, form}; }
  Sifted sifted() const { return {message, form, matches}; }
  bool IsByPerson() const { return !tagged && (kind == Shape::Kind::kProse || kind == Shape::Kind::kCode); }

  // The header's, or else what the message's shape implies.
  Level ImpliedLevel() const {
    using enum Shape::Kind;
    if (kind == kFailure && (level == Level::kUnknown || level == Level::kInfo)) return Level::kError;
    if (level != Level::kUnknown || fit == nullptr) return level;
    if (kind == kError) return Level::kError;
    if (kind == kWarning || kind == kIgnored || kind == kFallback) return Level::kWarning;
    return kind == kInformation ? Level::kInfo : Level::kUnknown;
  }

  // Where the shape's pattern matched. It must have a shape.
  const Spans& ShapeSpans() const {
    if (!fit->spans) FindShapeSpans();
    return *fit->spans;
  }
  [[gnu::noinline]] void FindShapeSpans() const {
    fit->spans = std::make_unique<Spans>(fit->shape->pattern.MatchStartOf(message).value_or(Match()), message);
  }
  [[gnu::always_inline]] std::string_view ShapeGroup(std::string_view name) const {
    return ShapeSpans().Group(name, message);
  }

  [[gnu::always_inline]] void SetMessage(Formed text, const LogFormats& formats, Forms& forms) {
    message = text.text;
    lasts = false;
    form = text.form;
    fit = overflow || message.empty() ? nullptr : formats.FitOf(text, forms);
    kind = fit == nullptr ? Shape::Kind::kPlain : fit->shape->kind;
  }
};

// The sink may change the record, which is reused afterwards.
using RecordSink = absl::FunctionRef<void(Record&)>;

}  // namespace inferdiag::core
