#pragma once

#include <string>

#include "base/enum_names.h"

namespace inferdiag::core {

// A part of the input that was not read. Nothing may be called healthy beside one.
struct Unread {
  enum class Reason {
    kDamagedGzip,
    kDamaged,
    kFormat,  // `detail` is its name.
    kEncrypted,
    kTooLarge,  // For these three, `detail` is the limit.
    kTooDeep,
    kTooMany,
    kLink,
    kHidden,
    kFault,  // `detail` is the system's reason.
    kSkippedLines,
    kNoLineFeeds,
  };

  Reason reason = Reason::kDamaged;
  std::string file;
  std::string detail;
};

// Each is the id of the notice that tells of it.
constexpr auto NamesOf(Unread::Reason /*unused*/) {
  return EnumNames("damaged-gzip", "damaged-input", "format-not-read", "archive-encrypted", "input-too-large",
                   "archive-too-deep", "archive-too-many-files", "link-not-followed", "hidden-log-not-read",
                   "file-not-read", "lines-skipped", "no-line-feeds");
}

}  // namespace inferdiag::core
