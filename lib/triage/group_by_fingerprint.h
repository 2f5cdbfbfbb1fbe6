#pragma once

#include <string>

#include "result/triage.h"

namespace inferdiag::core {

// Groups incidents by the fingerprint of their root cause. The order of adding and merging does not change the result.
class FingerprintGroups {
 public:
  void Add(const std::string& file, Report report);
  void AddUnreadable(const std::string& file, const std::string& reason);
  void Merge(Triage other);

  // The largest group comes first. The caller sets the knowledge version and the language.
  [[nodiscard]] Triage Sorted() &&;

 private:
  void Join(Triage::Group group);

  // By fingerprint. In each group, the file whose name sorts first comes first, and its root cause is the example.
  NameMap<Triage::Group> groups_;
  Triage ungrouped_;
};

}  // namespace inferdiag::core
