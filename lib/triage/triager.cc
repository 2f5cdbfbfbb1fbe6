#include "triage/triager.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <new>

#include "base/error.h"
#include "base/files.h"
#include "diagnosis/findings/findings.h"
#include "diagnosis/scanner.h"
#include "input/files/folder.h"
#include "triage/parallel_for.h"

namespace inferdiag::core {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{100};

// Thrown to stop in the middle of a file.
struct Stopped {};

// An error in one incident, even a bug in this library, must not stop the other incidents from being grouped.
void Diagnose(const std::string& name, absl::FunctionRef<Report()> scan, FingerprintGroups& groups) {
  try {
    groups.Add(name, scan());
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    std::string_view reason = error.what();
    if (reason.starts_with(name + ": ")) reason.remove_prefix(name.size() + 2);
    groups.AddUnreadable(name, std::string(reason));
  }
}

// The given files and the files in the given folders, sorted by name and without repeats.
std::vector<std::string> FilesToTriage(const std::vector<std::string>& paths, const FindingWriter& writer,
                                       FingerprintGroups& groups) {
  std::vector<std::string> files;
  NameMap<std::string> reasons;
  for (const std::string& path : paths) {
    FolderContents contents = IsFolder(path) ? ContentsOf(path) : FolderContents{{path}};
    std::ranges::move(contents.files, std::back_inserter(files));
    for (const Unread& it : contents.unread) {
      const Captures captures = {{"file", it.file}, {"detail", it.detail}};
      reasons[it.file] = it.reason == Unread::Reason::kFault
                             ? it.detail
                             : writer.WriteNotice(NameOf(it.reason), Severity::kWarning, captures).title;
    }
  }
  for (const auto& [file, reason] : reasons) groups.AddUnreadable(file, reason);
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

// A queue of files that several threads share.
class Batch {
 public:
  Batch(const std::vector<std::string>& files, const std::shared_ptr<const Catalog>& catalog, Language language)
      : files_(files), catalog_(catalog), language_(language) {}

  // Calls `pause` before each file and each chunk.
  FingerprintGroups Work(absl::FunctionRef<void()> pause) {
    FingerprintGroups groups;
    const auto parser = std::make_shared<LineParser>(catalog_->formats());
    try {
      for (size_t index = next_++; index < files_.size(); index = next_++, ++done_) {
        const std::string& file = files_[index];
        Diagnose(
            file, [&] { return Scan(file, parser, pause); }, groups);
      }
    } catch (const Stopped&) {
      return groups;
    }
    return groups;
  }

  void Stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }
  size_t done() const { return done_; }

 private:
  Report Scan(const std::string& file, const std::shared_ptr<LineParser>& parser,
              absl::FunctionRef<void()> pause) const {
    Scanner scanner(catalog_, parser);
    const auto pause_or_stop = [&] {
      pause();
      if (stopped_) throw Stopped();
    };
    pause_or_stop();
    scanner.FeedPath(file, pause_or_stop);
    return scanner.Finish({language_});
  }

  const std::vector<std::string>& files_;
  const std::shared_ptr<const Catalog>& catalog_;
  Language language_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> done_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

void Triager::AddPaths(const std::vector<std::string>& paths, size_t jobs, Progress progress) {
  RequireComparable(catalog_->version(), language_);
  const std::vector<std::string> files = FilesToTriage(paths, FindingWriter(catalog_->rules(), language_), groups_);
  if (files.empty()) return;

  Batch batch(files, catalog_, language_);
  auto due = std::chrono::steady_clock::now();
  const auto report = [&] {
    if (batch.stopped() || std::chrono::steady_clock::now() < due) return;
    if (!progress(batch.done(), files.size())) batch.Stop();
    due = std::chrono::steady_clock::now() + kProgressInterval;
  };
  report();

  std::vector<FingerprintGroups> groups_by_thread(std::min(jobs == 0 ? UsableCores() : jobs, files.size()));
  const auto work = [&](size_t index) {
    groups_by_thread[index] = batch.Work([&] {
      if (index == 0) report();
    });
  };
  ParallelFor(groups_by_thread.size(), work, report);
  for (FingerprintGroups& groups : groups_by_thread) groups_.Merge(std::move(groups).Sorted());
  if (!batch.stopped()) progress(files.size(), files.size());
}

void Triager::AddLog(const std::string& name, std::string_view log) {
  RequireComparable(catalog_->version(), language_);
  const auto scan = [&] {
    Scanner scanner(catalog_, parser_);
    scanner.Feed(name, log);
    return scanner.Finish({language_});
  };
  Diagnose(name, scan, groups_);
}

void Triager::AddReport(const std::string& name, const Report& report) {
  RequireComparable(report.knowledge_version, report.language);
  groups_.Add(name, report);
}

void Triager::Merge(const Triage& other) {
  RequireComparable(other.knowledge_version, other.language);
  groups_.Merge(other);
}

Triage Triager::Snapshot() const {
  Triage triage = FingerprintGroups(groups_).Sorted();
  triage.knowledge_version = knowledge_version_.value_or(catalog_->version());
  triage.language = language_;
  return triage;
}

void Triager::RequireComparable(const std::string& knowledge_version, Language language) {
  if (language != language_) {
    throw Error(Error::Kind::kBadInput, absl::StrFormat(R"(the report's language is "%s", and this triage's is "%s")",
                                                        NameOf(language), NameOf(language_)));
  }
  if (!knowledge_version_) knowledge_version_ = knowledge_version;
  if (knowledge_version != *knowledge_version_) {
    throw Error(Error::Kind::kBadInput,
                absl::StrFormat("fingerprints of knowledge %s cannot be compared with this triage's, which are of %s",
                                knowledge_version, *knowledge_version_));
  }
}

}  // namespace inferdiag::core
