#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>

#include "input/unread.h"

// Reads zip and tar archives, and gzip, xz, bzip2 and zstd files, even when nested. Nothing is written to disk.
namespace inferdiag::core {

struct ArchiveSink {
  // Returns the member's next bytes, which are valid until the next call. Returns an empty view at the end.
  using Pull = absl::FunctionRef<std::string_view()>;

  // Called for each member that is not itself an archive. Its name starts with the archive's name, as in
  // "bundle.zip/logs/server.log.1.gz".
  absl::FunctionRef<void(const std::string& name, Pull pull)> member;
  absl::FunctionRef<void(Unread unread)> unread;
};

// Reads an archive in memory. `most_bytes` can lower the usual limit on the unpacked size.
void ReadArchive(const std::string& name, std::string_view bytes, ArchiveSink sink, size_t most_bytes = SIZE_MAX);
// Reads an archive from a regular file of any size.
void ReadArchiveFile(const std::string& path, ArchiveSink sink);

}  // namespace inferdiag::core
