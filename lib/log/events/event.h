#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <vector>

#include "log/level.h"
#include "log/process_id.h"

namespace inferdiag::core {

struct EventLine {
  int64_t number = 0;
  std::string text;
};

struct Frame {
  int64_t line = 0;
  std::string text;  // "path:function source line"
};

// What one process said about one thing: a single line, or an error with all that belongs to it.
struct Event {
  enum class Kind {
    kMessage,
    kException,
    kUnfinishedTraceback,  // The exception's own line is missing.
    kCrash,                // A signal or an abort.
    kBlock,                // A vendor's error block.
    kDump,                 // The stack of a thread that has not failed.
  };

  Kind kind = Kind::kMessage;
  Level level = Level::kUnknown;
  ProcessId process_id;
  std::string time;
  int64_t position = 0;
  int64_t chain = 0;  // Shared by exceptions that Python printed as one chain or group.
  int64_t repeats = 1;
  bool tagged = false;
  bool loose = false;       // A line of no known form in a post, outside its fences: it may be anybody's.
  bool mention = false;     // In somebody's prose or code, not in a program's output.
  bool introduces = false;  // It only leads in to a traceback, which follows as an event of its own.

  // A traceback next to a line such as "X failed, falling back to Y". That line may be about it, or about something
  // else.
  bool beside_fallback = false;
  std::vector<EventLine> lines;  // Never empty. The first is the headline.
  std::vector<Frame> frames;     // Outermost first.

  const EventLine& headline() const { return lines.front(); }

  // Whether its form alone says that something went wrong.
  bool IsError() const { return kind != Kind::kDump && (kind != Kind::kMessage || level >= Level::kError); }
  // Python prints a caught exception from the function that caught it, and an uncaught one from the program's entry. A
  // module that guards an import is the usual exception.
  bool LooksUncaught() const {
    if (frames.empty()) return false;
    const auto has = [](const std::string& text, std::string_view part) {
      return text.find(part) != std::string::npos;
    };
    const std::string& outermost = frames.front().text;
    return has(outermost, "runpy") || has(outermost, ":_bootstrap") ||
           (has(outermost, ":<module>") && !has(headline().text, "ImportError") &&
            !has(headline().text, "ModuleNotFound"));
  }
  bool MayBeCaught() const { return beside_fallback && !LooksUncaught(); }
  // Whether whoever printed it took it for less than an error.
  bool IsTolerated() const { return level != Level::kUnknown && level < Level::kError; }
};

using EventSink = absl::FunctionRef<void(const Event&)>;

}  // namespace inferdiag::core
