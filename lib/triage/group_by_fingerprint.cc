#include "triage/group_by_fingerprint.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace inferdiag::core {
namespace {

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
  std::ranges::move(other.no_failure, std::back_inserter(ungrouped_.no_failure));
  std::ranges::move(other.unreadable, std::back_inserter(ungrouped_.unreadable));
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
  std::ranges::move(group.files, std::back_inserter(held.files));
  for (const auto& [engine, count] : group.engines) held.engines[engine] += count;
  for (const auto& [device, count] : group.devices) held.devices[device] += count;
}

Triage FingerprintGroups::Sorted() && {
  Triage triage = std::move(ungrouped_);
  for (auto& [fingerprint, group] : groups_) {
    std::ranges::sort(group.files);
    triage.groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(triage.groups, {}, [](const Triage::Group& it) {
    return std::tuple(-std::ssize(it.files), std::string_view(it.files.front()));
  });
  std::ranges::sort(triage.no_failure);
  std::ranges::sort(triage.unreadable, {}, [](const Triage::Unreadable& it) { return std::tie(it.file, it.reason); });
  return triage;
}

}  // namespace inferdiag::core
