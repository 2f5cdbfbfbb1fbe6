#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "log/parse/line_parser.h"
#include "triage/group_by_fingerprint.h"

namespace inferdiag::core {

// Diagnoses many incidents and groups them by cause. Not thread-safe.
class Triager {
 public:
  // Called on the calling thread. Return false to stop the work.
  using Progress = absl::FunctionRef<bool(size_t done, size_t total)>;

  Triager(std::shared_ptr<const Catalog> catalog, Language language)
      : catalog_(std::move(catalog)), language_(language) {}

  // Each file is an incident. `jobs` is the number of threads, including the caller's. 0 means one for each core.
  void AddPaths(const std::vector<std::string>& paths, size_t jobs, Progress progress);
  void AddLog(const std::string& name, std::string_view log);
  // These two throw if the language or the knowledge version differs from that of the incidents already added.
  void AddReport(const std::string& name, const Report& report);
  void Merge(const Triage& other);

  [[nodiscard]] Triage Snapshot() const;

 private:
  void RequireComparable(const std::string& knowledge_version, Language language);

  std::shared_ptr<const Catalog> catalog_;
  Language language_;
  // Taken from the first incident and not from the catalog, so that saved reports of an older release can be grouped.
  std::optional<std::string> knowledge_version_;
  // For the logs that are added one by one.
  std::shared_ptr<LineParser> parser_ = std::make_shared<LineParser>(catalog_->formats());
  FingerprintGroups groups_;
};

}  // namespace inferdiag::core
