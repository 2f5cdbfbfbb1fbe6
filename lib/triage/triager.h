#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "log/parse/form.h"
#include "triage/group_by_fingerprint.h"

namespace inferdiag::core {

// Diagnoses many incidents and groups them by cause. Not thread-safe.
class Triager {
 public:
  // Called on the calling thread. False stops the work.
  using Progress = absl::FunctionRef<bool(size_t done, size_t total)>;

  Triager(std::shared_ptr<const Catalog> catalog, Language language)
      : catalog_(std::move(catalog)), language_(language) {}

  // Each file is an incident. `jobs` counts the calling thread, and 0 is one for each core.
  void AddPaths(const std::vector<std::string>& paths, size_t jobs, Progress progress);
  void AddLog(const std::string& name, std::string_view log);
  // These throw if the report cannot be compared with what is here.
  void AddReport(const std::string& name, const Report& report);
  void Merge(const Triage& other);

  [[nodiscard]] Triage Snapshot() const;

 private:
  void Admit(const std::string& knowledge_version, Language language);

  std::shared_ptr<const Catalog> catalog_;
  Language language_;
  std::optional<std::string> knowledge_version_;  // Of what was added first, so that old reports can be grouped too.
  std::shared_ptr<Forms> forms_ = std::make_shared<Forms>();  // For the logs that are added one by one.
  FingerprintGroups tally_;
};

}  // namespace inferdiag::core
