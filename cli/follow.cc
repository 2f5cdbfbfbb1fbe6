#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "commands.h"
#include "console.h"
#include "descriptor.h"
#include "live_reporting.h"
#include "signals.h"

namespace inferdiag::cli {
namespace {

// Follows a file by name, like `tail -F`, even when the file is rotated or truncated.
class Tail {
 public:
  explicit Tail(std::string path) : path_(std::move(path)), file_(Open()) {
    struct stat status {};
    if (!file_ || fstat(file_.get(), &status) != 0) FailWithErrno(path_);
    if (!S_ISREG(status.st_mode)) throw std::invalid_argument(path_ + ": only a regular file can be followed");
  }

  // Returns the next piece of new text, or an empty view if there is none yet.
  std::string_view Read() {
    const ssize_t size = pread(file_.get(), buffer_.data(), buffer_.size(), offset_);
    if (size < 0) FailWithErrno(path_);
    const std::string_view added(buffer_.data(), static_cast<size_t>(size));
    offset_ += size;
    last_bytes_.append(added.substr(added.size() - std::min(added.size(), kComparedBytes)));
    last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), kComparedBytes));
    return added;
  }

  // Goes back to the start and returns true if the file was truncated. It does the same, with the new file, if this
  // file has been read to its end and a new file with text now has its name.
  bool Restart() {
    struct stat named {};
    struct stat held {};
    fstat(file_.get(), &held);
    // A truncated file may already have grown past its old size, so compare the last bytes that were read.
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
  static constexpr size_t kComparedBytes = 256;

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
  if (arguments.paths.size() != 1) throw std::invalid_argument("--follow needs exactly one file");
  const std::string& path = arguments.paths.front();
  Tail tail(path);
  pollfd signal_pipe{signals::Catch(), POLLIN, 0};
  Scanner scanner(CatalogOf(arguments));
  SnapshotTimer timer(arguments.stall_seconds);
  FailureFilter failures(arguments.stall_seconds.has_value());

  const auto read_more = [&] {
    if (tail.Restart()) scanner.AddEvidence({.rotated = true}, path);
    const std::string_view added = tail.Read();
    if (added.empty()) return false;
    scanner.Feed(added, path);
    timer.NoteOutput();
    return true;
  };
  // Read all the existing text before the first report, because an old failed launch may be followed by one that works.
  for (bool caught_up = false; !WasAskedToStop();) {
    const bool more = read_more();
    caught_up = caught_up || !more;
    if (const std::optional<DueSnapshot> due = caught_up ? timer.TakeDue() : std::nullopt) {
      scanner.AddEvidence({.silent_seconds = due->silent_seconds}, path);
      const Report report = scanner.Snapshot(DiagnoseOptionsOf(arguments));
      if (failures.IsUrgent(report) && failures.Take(report))
        Print(report.Render(RenderOptionsFor(arguments.format, arguments.mask)));
    }
    if (!more) poll(&signal_pipe, 1, kPollMilliseconds);
  }
  // Read the rest. A second signal stops this, in case the file grows faster than we can read it.
  while (read_more() && !WasAskedToStop()) {
  }
  const Report report = scanner.Snapshot(DiagnoseOptionsOf(arguments));
  if (failures.Take(report) || !failures.has_reported())
    Print(report.Render(RenderOptionsFor(arguments.format, arguments.mask)));
  if (failures.has_reported()) return kExitFailureFound;
  return report.status() == "inconclusive" ? kExitInconclusive : 0;
}

}  // namespace inferdiag::cli
