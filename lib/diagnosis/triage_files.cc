#include "diagnosis/triage_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/files.h"

namespace inferdiag::core {
namespace {

enum class Entry { kFile, kFolder, kOther };

Entry EntryAt(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) return Entry::kFolder;
  // What has vanished or leads nowhere counts as a file, so that reading it gives the reason.
  return stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode) ? Entry::kFile : Entry::kOther;
}

void Sort(std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

}  // namespace

std::vector<std::string> FilesToTriage(const std::vector<std::string>& paths, Tally& tally) {
  std::vector<std::string> files;
  std::vector<std::string> folders;
  for (const std::string& path : paths) (IsFolder(path) ? folders : files).push_back(path);

  NameMap<std::string> unlisted;
  while (!folders.empty()) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    const std::vector<std::string> names = NamesIn(folder);
    if (names.empty() && eaccess(folder.c_str(), R_OK) != 0) unlisted[folder] = std::generic_category().message(errno);
    for (const std::string& name : names) {
      std::string path = PathIn(folder, name);
      const Entry entry = EntryAt(path);
      if (entry != Entry::kOther) (entry == Entry::kFolder ? folders : files).push_back(std::move(path));
    }
  }
  for (const auto& [folder, reason] : unlisted) tally.AddUnreadable(folder, reason);
  Sort(files);
  return files;
}

}  // namespace inferdiag::core
