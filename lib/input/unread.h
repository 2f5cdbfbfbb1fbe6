#pragma once

#include <string>

#include "base/enum_names.h"

namespace inferdiag::core {

// A part of the input that was not read. A report with one of these must not say that all is well.
struct Unread {
  enum class Reason {
    kDamagedGzip,
    kDamaged,
    kFormat,  // `detail` is the format's name.
    kEncrypted,
    kTooLarge,  // `detail` is the limit, here and for the next two.
    kTooDeep,
    kTooMany,
    kLink,
    kHidden,
    kFault,  // `detail` is the system's error message.
    kSkippedLines,
    kNoLineFeeds,
  };

  Reason reason = Reason::kDamaged;
  std::string file;
  std::string detail;
};

// Each name is the id of the notice that reports it.
constexpr auto NamesOf(Unread::Reason /*unused*/) {
  return EnumNames("damaged-gzip", "damaged-input", "format-not-read", "archive-encrypted", "input-too-large",
                   "archive-too-deep", "archive-too-many-files", "link-not-followed", "hidden-log-not-read",
                   "file-not-read", "lines-skipped", "no-line-feeds");
}

}  // namespace inferdiag::core
