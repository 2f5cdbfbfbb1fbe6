#pragma once

#include <string>
#include <vector>

#include "input/unread.h"

namespace inferdiag::core {

struct FolderContents {
  std::vector<std::string> files;  // The regular files at any depth, sorted by name.
  std::vector<Unread> unread;      // Entries that were skipped but may contain a log.
};

// Lists a folder recursively. Skips hidden entries, links to folders, and anything that is not a regular file.
FolderContents ContentsOf(const std::string& folder);

}  // namespace inferdiag::core
