#include "input/files/archive_reader.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>
#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <memory>
#include <set>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "input/files/file_format.h"

namespace inferdiag::core {
namespace {

constexpr size_t kArchiveBlockBytes = 64 * limits::kKiB;

struct ArchiveFree {
  void operator()(archive* handle) const { archive_read_free(handle); }
};
using Archive = std::unique_ptr<archive, ArchiveFree>;

Archive NewArchive() {
  Archive handle(archive_read_new());
  if (!handle) throw std::bad_alloc();
  // If libarchive was built without one of these libraries, its filter would run an external program instead.
  if (archive_zlib_version() != nullptr) archive_read_support_filter_gzip(handle.get());
  if (archive_liblzma_version() != nullptr) archive_read_support_filter_xz(handle.get());
  if (archive_bzlib_version() != nullptr) archive_read_support_filter_bzip2(handle.get());
  if (archive_libzstd_version() != nullptr) archive_read_support_filter_zstd(handle.get());
  for (const auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                             archive_read_support_format_empty, archive_read_support_format_raw}) {
    support(handle.get());
  }
  return handle;
}

// libarchive drops a name that the thread's locale cannot represent, and the host program's locale is often "C".
int NextHeader(archive* handle, archive_entry** entry) {
  const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (utf8 == nullptr) return archive_read_next_header(handle, entry);
  const locale_t before = uselocale(utf8);
  const absl::Cleanup restore = [&] {
    uselocale(before);
    freelocale(utf8);
  };
  const int status = archive_read_next_header(handle, entry);
  // The entry converts its name on first use, so ask for the name while the locale is set.
  if (status >= ARCHIVE_WARN && status != ARCHIVE_EOF) archive_entry_pathname(*entry);
  return status;
}

// Streams the bytes of an archive's current member.
class MemberStream {
 public:
  MemberStream(archive* handle, size_t& budget) : handle_(handle), budget_(budget) {
    while (size_ < FileFormat::kOpeningBytes && Fill()) {
    }
  }

  // The member's first bytes. Valid only before the first call of Next().
  std::string_view opening() const { return {block_.data(), size_}; }
  bool damaged() const { return damaged_; }

  std::string_view Next() noexcept {
    if (size_ == 0) Fill();
    return {block_.data(), std::exchange(size_, 0)};
  }

  static la_ssize_t Read(archive* /*inner*/, void* self, const void** bytes) {
    const std::string_view next = static_cast<MemberStream*>(self)->Next();
    *bytes = next.data();
    return std::ssize(next);
  }

 private:
  bool Fill() {
    if (ended_ || budget_ == 0) return false;
    const la_ssize_t size = archive_read_data(handle_, &block_[size_], std::min(block_.size() - size_, budget_));
    damaged_ = size < 0;
    ended_ = size <= 0;
    size_ += ended_ ? 0 : size;
    budget_ -= ended_ ? 0 : size;
    return !ended_;
  }

  archive* handle_;
  size_t& budget_;
  std::string block_ = std::string(kArchiveBlockBytes, '\0');
  size_t size_ = 0;
  bool ended_ = false;
  bool damaged_ = false;
};

// macOS adds these to an archive, and they hold no text.
bool IsFinderFile(std::string_view path) {
  return NameOfFile(path).starts_with("._") || NameOfFile(path) == ".DS_Store";
}

class Unpacker {
 public:
  Unpacker(size_t packed_bytes, size_t most_bytes, ArchiveSink sink)
      : sink_(sink),
        limit_(std::min(most_bytes, std::max(limits::kUnpackedBytes, packed_bytes * limits::kUnpackedPerByte))) {}

  void Unpack(const std::string& name, absl::FunctionRef<int(archive*)> open) {
    ReadMembers(name, open, 1);
    if (budget_ == 0) sink_.unread({Unread::Reason::kTooLarge, name, InBinaryUnits(static_cast<double>(limit_))});
    if (members_ > limits::kArchiveMembers) {
      sink_.unread({Unread::Reason::kTooMany, name, std::to_string(limits::kArchiveMembers)});
    }
    // Report only links that lead out of the archive, as Kubernetes' links do. Ray's session_latest leads to a folder
    // that is in the archive.
    for (const auto& [link, target] : links_) {
      if (!path_parts_.contains(target)) sink_.unread({Unread::Reason::kLink, link});
    }
  }

 private:
  bool ReachedLimit() const { return budget_ == 0 || members_ > limits::kArchiveMembers; }

  void ReadMembers(const std::string& name, absl::FunctionRef<int(archive*)> open, size_t depth) {
    const Archive handle = NewArchive();
    int status = open(handle.get());
    for (archive_entry* entry = nullptr; status >= ARCHIVE_WARN && !ReachedLimit();) {
      status = NextHeader(handle.get(), &entry);
      if (status == ARCHIVE_EOF) return;
      // ARCHIVE_RETRY means that tar skipped a damaged header, so a member was lost.
      if (status == ARCHIVE_RETRY) status = ARCHIVE_FATAL;
      if (status >= ARCHIVE_WARN && ++members_ <= limits::kArchiveMembers) ReadMember(name, handle.get(), entry, depth);
    }
    if (archive_errno(handle.get()) == ENOMEM && !ReachedLimit()) throw std::bad_alloc();
    if (!ReachedLimit()) sink_.unread({Unread::Reason::kDamaged, name});
  }

  std::string NameOf(const std::string& outer, archive* handle, archive_entry* entry) const {
    if (archive_format(handle) == ARCHIVE_FORMAT_RAW) return outer;
    const char* stored = archive_entry_pathname(entry);
    std::string path =
        stored == nullptr ? absl::StrFormat("file %d", members_) : std::string(Head(stored, limits::kValueBytes));
    while (path.starts_with("./") || path.starts_with('/')) path.erase(0, path.find('/') + 1);
    return PathIn(outer, path);
  }

  void ReadMember(const std::string& outer, archive* handle, archive_entry* entry, size_t depth) {
    const std::string name = NameOf(outer, handle, entry);
    if (const char* target = archive_entry_symlink(entry)) {
      links_.emplace_back(name, NameOfFile(Trim(Head(target, limits::kValueBytes), "/")));
      return;
    }
    for (const std::string_view part : Split(std::string_view(name).substr(outer.size()), '/'))
      path_parts_.emplace(part);
    if (archive_entry_is_encrypted(entry) != 0) return sink_.unread({Unread::Reason::kEncrypted, name});

    MemberStream stream(handle, budget_);
    const FileFormat format = FormatOf(stream.opening());
    if (format.kind == FileFormat::Kind::kUnreadable) {
      sink_.unread({Unread::Reason::kFormat, name, std::string(format.name)});
    } else if (format.kind == FileFormat::Kind::kText) {
      if (!stream.opening().empty() && !IsFinderFile(name)) sink_.member(name, [&] { return stream.Next(); });
    } else if (archive_format(handle) == ARCHIVE_FORMAT_RAW) {  // libarchive would have unpacked it if it were intact.
      sink_.unread({Unread::Reason::kDamaged, name});
    } else if (depth == limits::kArchiveDepth) {
      sink_.unread({Unread::Reason::kTooDeep, name, std::to_string(limits::kArchiveDepth)});
    } else {
      const auto open = [&](archive* inner) {
        return archive_read_open(inner, &stream, nullptr, MemberStream::Read, nullptr);
      };
      ReadMembers(name, open, depth + 1);
    }
    // The rest of the member must be unpacked to reach the next one, so it also counts against the limit.
    while (!stream.Next().empty()) {
    }
    if (stream.damaged() && !ReachedLimit()) sink_.unread({Unread::Reason::kDamaged, name});
  }

  ArchiveSink sink_;
  size_t limit_;
  size_t budget_ = limit_ + 1;  // One more, so that an archive of exactly the limit is read in full.
  size_t members_ = 0;
  std::vector<std::pair<std::string, std::string>> links_;  // Each link, and the last part of its target.
  std::set<std::string, std::less<>> path_parts_;
};

}  // namespace

void ReadArchive(const std::string& name, std::string_view bytes, ArchiveSink sink, size_t most_bytes) {
  Unpacker(bytes.size(), most_bytes, sink).Unpack(name, [&](archive* handle) {
    return archive_read_open_memory(handle, bytes.data(), bytes.size());
  });
}

void ReadArchiveFile(const std::string& path, ArchiveSink sink) {
  Unpacker(SizeOfFile(path).value_or(0), SIZE_MAX, sink).Unpack(path, [&](archive* handle) {
    return archive_read_open_filename(handle, path.c_str(), kArchiveBlockBytes);
  });
}

}  // namespace inferdiag::core
