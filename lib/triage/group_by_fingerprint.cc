#include "triage/group_by_fingerprint.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

namespace inferdiag::core {
namespace {

template <typename Item>
void Append(std::vector<Item>& more, std::vector<Item>& items) {
  items.insert(items.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

NameMap<int64_t> CountOfFact(const Report& report, std::string_view name) {
  const auto fact = report.facts.find(name);
  if (fact == report.facts.end()) return {};
  return {{TextOf(fact->second), 1}};
}

}  // namespace

void FingerprintGroups::Add(const std::string& file, Report report) {
  ungrouped_.bytes_scanned += report.bytes_scanned;
  if (report.root_cause) {
    Join({report.status,
          *std::move(report.root_cause),
          {ValidUtf8(file)},
          CountOfFact(report, "engine"),
          CountOfFact(report, "device")});
  } else if (report.status == Status::kInconclusive) {
    AddUnreadable(file, report.notes.empty() ? std::string(NameOf(report.status)) : report.notes.front().title);
  } else {
    ungrouped_.no_failure.push_back(ValidUtf8(file));
  }
}

void FingerprintGroups::AddUnreadable(const std::string& file, const std::string& reason) {
  ungrouped_.unreadable.push_back({ValidUtf8(file), ValidUtf8(reason)});
}

void FingerprintGroups::Merge(Triage other) {
  for (Triage::Group& group : other.groups) Join(std::move(group));
  Append(other.no_failure, ungrouped_.no_failure);
  Append(other.unreadable, ungrouped_.unreadable);
  ungrouped_.bytes_scanned += other.bytes_scanned;
}

void FingerprintGroups::Join(Triage::Group group) {
  const auto [place, is_new] = groups_.try_emplace(group.root_cause.fingerprint);
  Triage::Group& held = place->second;
  if (is_new) {
    held = std::move(group);
    return;
  }
  if (group.files.front() < held.files.front()) {
    std::swap(group.files.front(), held.files.front());
    held.status = group.status;
    held.root_cause = std::move(group.root_cause);
  }
  Append(group.files, held.files);
  for (const auto& [engine, count] : group.engines) held.engines[engine] += count;
  for (const auto& [device, count] : group.devices) held.devices[device] += count;
}

Triage FingerprintGroups::Sorted() && {
  Triage triage = std::move(ungrouped_);
  for (auto& [fingerprint, group] : groups_) {
    std::ranges::sort(group.files);
    triage.groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(triage.groups, [](const Triage::Group& one, const Triage::Group& other) {
    if (one.files.size() != other.files.size()) return one.files.size() > other.files.size();
    return one.files.front() < other.files.front();
  });
  std::ranges::sort(triage.no_failure);
  std::ranges::sort(triage.unreadable, {}, [](const Triage::Unreadable& it) { return std::tie(it.file, it.reason); });
  return triage;
}

}  // namespace inferdiag::core
