#pragma once

#include <string>

#include "base/enum_names.h"
#include "match/pattern.h"

namespace inferdiag::core {

// What a message is, judged by its text alone. docs/logs.md has an example of each.
enum class LineKind {
  kPlain,
  // Python.
  kTraceback,
  kFrame,
  kSource,
  kListing,
  kFiller,
  kException,
  kBareException,
  kChain,
  kIgnored,
  kFallback,
  // Native code and stack dumps.
  kCrash,
  kReason,
  kStack,
  kDump,
  kDumpedProcess,
  kNativeFrame,
  kBlock,
  // The message itself names a level.
  kFailure,  // An error even under a header that says "info".
  kError,
  kWarning,
  kInformation,
  // What people write around a log.
  kFence,
  kProse,
  kCode,
  kRemark,
};

constexpr auto NamesOf(LineKind /*unused*/) {
  return EnumNames("plain", "traceback", "frame", "source", "listing", "filler", "exception", "bare_exception", "chain",
                   "ignored", "fallback", "crash", "reason", "stack", "dump", "dumped_process", "native_frame", "block",
                   "failure", "error", "warning", "information", "fence", "prose", "code", "remark");
}

// An entry of a knowledge file's `shapes`.
struct LineKindRule {
  std::string id;
  LineKind kind;
  Pattern pattern;  // It begins with ^.
};

}  // namespace inferdiag::core
