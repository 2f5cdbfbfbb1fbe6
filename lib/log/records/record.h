#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>

#include "log/level.h"
#include "log/parse/line_parser.h"
#include "log/printed_time.h"
#include "log/records/process_tags.h"

namespace inferdiag::core {

// All that the prefixes of a line say.
struct LineHeader {
  int64_t line = 0;  // Zero for outside evidence, which is no line of the input.
  ProcessTagTable::Tags process;
  PrintedTime time;
  uint64_t logger = 0;  // A hash of its name, such as "core.py:70". Zero if there is none.
  Level level = Level::kUnknown;
  // The level of the JSON record that held the line. A wrapper logs all of a child's output as "info", even a crash,
  // so this counts as the line's own level only from "warning" up.
  Level record_level = Level::kUnknown;
  bool has_header = false;
  bool tagged = false;  // It has a prefix that only a program would print.
  int64_t repeats = 1;  // Ray prints one line for many.
};

// One message of a log. It is passed to each stage of the scan in turn.
//
// `message` and `parsed` are valid only during that call. A stage that keeps any text copies it.
struct Record : LineHeader {
  int64_t position = 0;   // Rises with each record. One line may hold several.
  bool overflow = false;  // It is a further piece of a line that is over the length limit.
  size_t indent = 0;

  std::string_view message;  // Without surrounding white space.
  ParsedMessage* parsed = nullptr;
  PatternMatches matches;
  const LineKindRule* kind_rule = nullptr;  // Null if no rule knows the message's kind.
  LineKind kind = LineKind::kPlain;

  // Also sets the members after it. `whole_line` is the line that the text is part of, if that is at hand.
  void SetMessage(std::string_view text, LineParser& parser, ParsedLine* whole_line = nullptr) {
    message = text;
    parsed = &parser.ParseMessage(text, whole_line);
    matches = parsed->MatchesIn(text, parser.formats().patterns());
    const auto* rule = overflow || text.empty() ? nullptr : parser.formats().kinds().FirstIn(matches);
    kind_rule = rule == nullptr ? nullptr : *rule;
    kind = rule == nullptr ? LineKind::kPlain : kind_rule->kind;
  }

  // Where one of the patterns of `matches` matches, and what it captures.
  Match Find(const Pattern& pattern) const { return parsed->Find(pattern, message); }

  uint64_t HashOfWording() const { return parsed->HashOfWording(message); }

  // What the pattern of `kind_rule` captures, such as a frame's path.
  Match KindCaptures() const {
    if (kind_rule == nullptr || !kind_rule->pattern.MayCapture()) return {};
    return Find(kind_rule->pattern);
  }

  const ProcessId& process_id() const { return process->id; }

  bool IsByPerson() const { return !tagged && (kind == LineKind::kProse || kind == LineKind::kCode); }

  // The header's level, or else the level that the message itself names.
  Level ImpliedLevel() const {
    using enum LineKind;
    if (kind == kFailure && (level == Level::kUnknown || level == Level::kInfo)) return Level::kError;
    if (level != Level::kUnknown) return level;
    if (kind == kError) return Level::kError;
    if (kind == kWarning || kind == kIgnored || kind == kFallback) return Level::kWarning;
    return kind == kInformation ? Level::kInfo : Level::kUnknown;
  }
};

// The sink may change the record's message.
using RecordSink = absl::FunctionRef<void(Record&)>;

}  // namespace inferdiag::core
