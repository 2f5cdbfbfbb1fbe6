#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>

#include "input/unread.h"

// Reads zip and tar, and gzip, xz, bzip2 and zstd, also one inside another. Nothing is written to disk.
namespace inferdiag::core {

struct ArchiveSink {
  // Gives a member's next bytes, which last until the next call. They are empty at its end.
  using Pull = absl::FunctionRef<std::string_view()>;

  // For each member that is no archive. Its name goes on from the archive's, as in "bundle.zip/logs/server.log.1.gz".
  absl::FunctionRef<void(const std::string& name, Pull pull)> member;
  absl::FunctionRef<void(Unread unread)> unread;
};

// Unpacks no more than `most_bytes`, if that is less than the usual limit.
void ReadArchive(const std::string& name, std::string_view bytes, ArchiveSink sink, size_t most_bytes = SIZE_MAX);
// For a regular file of any size.
void ReadArchiveFile(const std::string& path, ArchiveSink sink);

}  // namespace inferdiag::core
