#include "supervisor/backlog.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "console.h"

namespace inferdiag::cli {
namespace {

using Kind = Message::Kind;

constexpr size_t kQueueBytes = size_t{16} << 20U;
constexpr off_t kFileBytes = off_t{1} << 30U;
constexpr off_t kReadBytes = off_t{1} << 17U;

// A rough guess, because the supervisor must not load rules or risk a crash. Dropped lines are reported as not read.
bool MayHoldError(std::string_view output) {
  constexpr std::array kWords = {"rror", "RROR", "xception", "Traceback", "ailed", "atal", "ATAL"};
  return std::ranges::any_of(kWords, [&](const char* word) { return output.find(word) != std::string_view::npos; });
}

}  // namespace

void Backlog::Queue::Push(Message message) {
  bytes_ += sizeof(Message) + message.text.size();
  messages_.push_back(std::move(message));
}

Message Backlog::Queue::Pop() {
  Message oldest = std::move(messages_.front());
  messages_.pop_front();
  bytes_ -= sizeof(Message) + oldest.text.size();
  return oldest;
}

void Backlog::Push(Message message) {
  recent_.Push(std::move(message));
  while (recent_.bytes() > kQueueBytes) {
    Message oldest = recent_.Pop();
    if (!filtered_.empty() || !Spill(oldest)) Filter(std::move(oldest));
  }
}

std::string Backlog::Pop() {
  if (read_at_ == write_at_) return empty() ? "" : (filtered_.empty() ? recent_ : filtered_).Pop().Bytes();
  std::string bytes(std::min(write_at_ - read_at_, kReadBytes), '\0');
  bytes.resize(std::max<ssize_t>(pread(file_.get(), bytes.data(), bytes.size(), read_at_), 0));
  read_at_ += std::ssize(bytes);
  if (read_at_ == write_at_ && ftruncate(file_.get(), 0) == 0) read_at_ = write_at_ = 0;
  return bytes;
}

void Backlog::OpenFile() {
  // Prefer /var/tmp, because /tmp is often in memory that the engine needs.
  for (const std::string_view folder :
       {EnvironmentVariable("TMPDIR"), std::string_view("/var/tmp"), std::string_view("/tmp")}) {
    std::string path = std::string(folder) + "/inferdiag-XXXXXX";
    if (!folder.empty()) file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!file_) continue;
    unlink(path.c_str());
    struct statvfs disk {};
    fstatvfs(file_.get(), &disk);
    file_limit_ = std::min({kFileBytes, static_cast<off_t>(disk.f_bavail * disk.f_frsize / 4), LargestFile()});
    return;
  }
}

bool Backlog::Spill(const Message& message) {
  if (!std::exchange(tried_file_, true)) OpenFile();
  const std::string bytes = message.Bytes();
  if (write_at_ + std::ssize(bytes) > file_limit_) return false;
  if (pwrite(file_.get(), bytes.data(), bytes.size(), write_at_) != std::ssize(bytes)) return false;
  write_at_ += std::ssize(bytes);
  return true;
}

void Backlog::Filter(Message message) {
  if (message.kind == Kind::kSnapshot) return;
  if (message.kind != Kind::kOutput || (filtered_.bytes() < kQueueBytes && MayHoldError(message.text))) {
    return filtered_.Push(std::move(message));
  }
  if (filtered_.empty() || filtered_.newest().kind != Kind::kSkipped) filtered_.Push({Kind::kSkipped});
  filtered_.newest().number += std::ranges::count(message.text, '\n');
}

}  // namespace inferdiag::cli
