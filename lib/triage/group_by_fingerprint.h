#pragma once

#include <string>

#include "result/triage.h"

namespace inferdiag::core {

// Groups incidents by fingerprint. What it comes to does not depend on the order in which they are added or merged.
class FingerprintGroups {
 public:
  void Add(const std::string& file, Report report);
  void AddUnreadable(const std::string& file, const std::string& reason);
  void Merge(Triage other);

  // Without its version and language.
  [[nodiscard]] Triage Sorted() &&;

 private:
  void Join(Triage::Group group);

  NameMap<Triage::Group> groups_;  // By fingerprint. The first file of each is the least, and gives the example.
  Triage ungrouped_;
};

}  // namespace inferdiag::core
