#pragma once

#include <string>
#include <vector>

#include "input/unread.h"

namespace inferdiag::core {

struct FolderContents {
  std::vector<std::string> files;  // The regular ones, at any depth, in order of name.
  std::vector<Unread> unread;      // What may hold a log and is not among them.
};

// Leaves out hidden entries, links to folders, and all that is no regular file.
FolderContents ContentsOf(const std::string& folder);

}  // namespace inferdiag::core
