#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.h"
#include "log/json/member_names.h"
#include "log/parse/line_kind.h"
#include "match/pattern_list.h"
#include "match/pattern_set.h"

namespace inferdiag::core {

// Something that is printed before a message. docs/logs.md describes the fields.
struct Prefix {
  enum class Kind {
    kTransport,   // Added to every line by whatever carried or stored the log, such as journald.
    kProcess,     // Added to every line of one process, such as "(Worker pid=7)".
    kTag,         // Likewise, but so plain, such as "[server]", that after a header it is part of the message.
    kHeader,      // A logger's time and level, which may be on a message's first line only.
    kProgress,    // A progress bar that some other output ran into.
    kDecoration,  // Says nothing about where the line is from, such as Markdown's ">".
  };

  std::string id;
  Kind kind;
  Pattern pattern;
  std::optional<Pattern> suffix;
  MemberNames json_fields;  // If the line is a JSON object: what each of its members holds.

  bool IsOnlyPrintedByPrograms() const { return kind == Kind::kHeader || kind == Kind::kProcess; }
};

constexpr auto NamesOf(Prefix::Kind /*unused*/) {
  return EnumNames("transport", "process", "tag", "header", "progress", "decoration");
}

// Text in a log that is no evidence, such as a user's prompt.
struct Quote {
  std::string id;
  Pattern start;
  Pattern end;
  bool single_line;  // If `end` is not on the first line, the quote ends with that line.
};

// All that is known about the layout of logs. It is immutable, and in each list the earlier entry wins.
class LogFormats {
 public:
  // Adds its patterns to `patterns`. It must be the first to do so, so that a quote can stop the search for the rest.
  LogFormats(std::vector<Prefix> prefixes, std::vector<LineKindRule> kinds, std::vector<Quote> quotes,
             PatternSet& patterns);

  // The pattern groups point into this object's vectors.
  LogFormats(const LogFormats&) = delete;
  LogFormats& operator=(const LogFormats&) = delete;

  const std::vector<Prefix>& prefixes() const { return prefixes_; }
  const PatternList& prefix_patterns() const { return prefix_patterns_; }
  // The `json_fields` of all the prefixes.
  const MemberNames& json_fields() const { return json_fields_; }

  // The whole catalogue's patterns. In a message that holds a quote, only line kinds and quotes are matched.
  const PatternSet& patterns() const { return patterns_; }
  const PatternGroup<const LineKindRule*>& kinds() const { return kind_group_; }
  const PatternGroup<const Quote*>& quotes() const { return quote_group_; }

 private:
  const PatternSet& patterns_;
  std::vector<Prefix> prefixes_;
  std::vector<LineKindRule> kinds_;
  std::vector<Quote> quotes_;
  PatternList prefix_patterns_;
  MemberNames json_fields_;
  PatternGroup<const LineKindRule*> kind_group_;
  PatternGroup<const Quote*> quote_group_;
};

}  // namespace inferdiag::core
