#include "input/files/folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>

#include "base/files.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

// NFS renames a file to .nfsXXXX when it is deleted while a process still writes to it.
bool IsNamedLikeLog(std::string_view name) {
  static const auto& pattern = *new Pattern(R"((?i)(?:[._-]logs?(?:[._-]\d+|\.gz)*|[._](?:std)?(?:out|err))$|^\.nfs)");
  return !name.starts_with("._") && pattern.OccursIn(name);
}

class FolderWalk {
 public:
  FolderContents Walk(const std::string& top) && {
    for (folders_.push_back(top); !folders_.empty();) {
      const std::string folder = std::move(folders_.back());
      folders_.pop_back();
      struct stat status {};
      const std::optional<std::vector<std::string>> names = AllNamesIn(folder);
      if (!names || stat(folder.c_str(), &status) != 0) {
        AddFault(folder);
        continue;
      }
      walked_.emplace(status.st_dev, status.st_ino);
      for (const std::string& name : *names) Visit(PathIn(folder, name), name);
    }
    // Nothing is lost if a link leads to a folder that was read anyway, as Ray's session_latest does.
    for (const auto& [path, target] : links_) {
      if (!walked_.contains(target)) contents_.unread.push_back({Unread::Reason::kLink, path});
    }
    std::ranges::sort(contents_.files);
    std::ranges::sort(contents_.unread, {}, &Unread::file);
    return std::move(contents_);
  }

 private:
  using Inode = std::pair<dev_t, ino_t>;

  void AddFault(const std::string& path) {
    contents_.unread.push_back({Unread::Reason::kFault, path, std::generic_category().message(errno)});
  }

  void Visit(const std::string& path, std::string_view name) {
    struct stat status {};
    if (name.starts_with('.')) {
      if (IsNamedLikeLog(name)) contents_.unread.push_back({Unread::Reason::kHidden, path});
    } else if (lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
      folders_.push_back(path);
    } else if (stat(path.c_str(), &status) != 0) {
      AddFault(path);
    } else if (S_ISDIR(status.st_mode)) {
      links_.emplace_back(path, Inode(status.st_dev, status.st_ino));
    } else if (S_ISREG(status.st_mode)) {
      contents_.files.push_back(path);
    } else if (S_ISFIFO(status.st_mode)) {
      contents_.unread.push_back({Unread::Reason::kFormat, path, "FIFO"});
    }
  }

  FolderContents contents_;
  std::vector<std::string> folders_;
  std::set<Inode> walked_;
  std::vector<std::pair<std::string, Inode>> links_;
};

}  // namespace

FolderContents ContentsOf(const std::string& folder) { return FolderWalk().Walk(folder); }

}  // namespace inferdiag::core
