#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "commands.h"
#include "console.h"
#include "descriptor.h"
#include "signals.h"
#include "watch.h"

namespace inferdiag::cli {
namespace {

// A file by its name, through renames and truncations.
class Tail {
 public:
  explicit Tail(std::string path) : path_(std::move(path)), file_(Open()) {
    struct stat status {};
    if (!file_ || fstat(file_.get(), &status) != 0) FailWithErrno(path_);
    if (!S_ISREG(status.st_mode)) throw std::invalid_argument(path_ + ": only a regular file can be followed");
  }

  // What has been added, a piece at a time; empty for now.
  std::string_view Read() {
    const ssize_t size = pread(file_.get(), buffer_.data(), buffer_.size(), offset_);
    if (size < 0) FailWithErrno(path_);
    const std::string_view added(buffer_.data(), static_cast<size_t>(size));
    offset_ += size;
    last_bytes_.append(added.substr(added.size() - std::min(added.size(), kMarkBytes)));
    last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), kMarkBytes));
    return added;
  }

  // Begins again if the file was emptied, or if it has been read to its end and another has text under its name.
  bool Restart() {
    struct stat named {};
    struct stat held {};
    fstat(file_.get(), &held);
    // It may have grown past the old end again, so its size does not tell.
    std::string there(last_bytes_.size(), '\0');
    const auto size = static_cast<ssize_t>(there.size());
    if (pread(file_.get(), there.data(), there.size(), offset_ - size) == size && there == last_bytes_) {
      const bool replaced = stat(path_.c_str(), &named) == 0 && S_ISREG(named.st_mode) && named.st_size > 0 &&
                            (named.st_ino != held.st_ino || named.st_dev != held.st_dev);
      Descriptor next = replaced && offset_ >= held.st_size ? Open() : Descriptor();
      if (!next) return false;
      file_ = std::move(next);
    }
    offset_ = 0;
    last_bytes_.clear();
    return true;
  }

 private:
  static constexpr size_t kMarkBytes = 256;

  Descriptor Open() const { return Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)); }

  std::string path_;
  Descriptor file_;
  off_t offset_ = 0;
  std::string last_bytes_;
  std::string buffer_ = std::string(size_t{1} << 16U, '\0');
};

bool WasAskedToStop() {
  while (const int signal = signals::Take()) {
    if (signals::AsksToStop(signal)) return true;
  }
  return false;
}

}  // namespace

int Follow(const Arguments& arguments) {
  constexpr int kPollMilliseconds = 100;
  if (arguments.paths.size() != 1) throw std::invalid_argument("--follow takes one file");
  const std::string& path = arguments.paths.front();
  Tail tail(path);
  pollfd arrivals{signals::Catch(), POLLIN, 0};
  Scanner scanner(CatalogOf(arguments));
  LookTimer timer(arguments.stall_seconds);
  Announcer announcer(arguments.stall_seconds.has_value());

  const auto read_on = [&] {
    if (tail.Restart()) scanner.AddEvidence({.rotated = true}, path);
    const std::string_view added = tail.Read();
    if (added.empty()) return false;
    scanner.Feed(added, path);
    timer.NoteOutput();
    return true;
  };
  // What the file held already is judged as a whole: its first launches may have been followed by one that works.
  for (bool caught_up = false; !WasAskedToStop();) {
    const bool more = read_on();
    caught_up = caught_up || !more;
    if (const std::optional<Look> look = caught_up ? timer.TakeDue() : std::nullopt) {
      scanner.AddEvidence({.silent_seconds = look->silent_seconds}, path);
      const Report report = scanner.Snapshot(DiagnoseOptionsOf(arguments));
      if (announcer.IsUrgent(report) && announcer.Take(report))
        Print(report.Render(RenderOptionsFor(arguments.format, arguments.mask)));
    }
    if (!more) poll(&arrivals, 1, kPollMilliseconds);
  }
  // A second signal gives up on a writer that is faster than we are.
  while (read_on() && !WasAskedToStop()) {
  }
  const Report report = scanner.Snapshot(DiagnoseOptionsOf(arguments));
  if (announcer.Take(report) || !announcer.has_announced())
    Print(report.Render(RenderOptionsFor(arguments.format, arguments.mask)));
  if (announcer.has_announced()) return kExitFailureFound;
  return report.status() == "inconclusive" ? kExitInconclusive : 0;
}

}  // namespace inferdiag::cli
