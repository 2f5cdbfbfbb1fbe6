#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "result/report.h"

namespace inferdiag::core {

// Many incidents, grouped by cause. docs/reports.md describes each field.
struct Triage {
  struct Group {
    Status status = Status::kDiagnosed;
    Finding root_cause;  // From the first file. All files of the group have its fingerprint.
    std::vector<std::string> files;
    NameMap<int64_t> engines;  // For each engine, how many of the files name it.
    NameMap<int64_t> devices;
  };
  struct Unreadable {
    std::string file;
    std::string reason;
  };

  std::string knowledge_version;
  Language language = Language::kEnglish;
  std::vector<Group> groups;  // Largest first.
  std::vector<std::string> no_failure;
  std::vector<Unreadable> unreadable;
  int64_t bytes_scanned = 0;
};

}  // namespace inferdiag::core
