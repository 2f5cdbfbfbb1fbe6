#include "diagnosis/findings/input_notes.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <map>

#include "base/lists.h"
#include "result/field_walker.h"

namespace inferdiag::core {
namespace {

// Names the first few files, and counts them all.
Finding GapWarning(std::string_view notice, const std::string& detail, const std::vector<std::string>& files,
                   const FindingWriter& writer) {
  constexpr size_t kMostNames = 5;
  std::vector<std::string> names;
  for (const std::string& file : files) {
    if (!file.empty() && names.size() <= kMostNames) AddOnce(names.size() < kMostNames ? file : "...", names);
  }
  Captures captures = {{notice == "logs-missing" ? "nodes" : "file", Join(names, ", ")}, {"detail", detail}};
  std::erase_if(captures, [](const auto& capture) { return capture.second.empty(); });
  Finding warning = writer.WriteNotice(notice, Severity::kWarning, std::move(captures));
  warning.count = std::ssize(files);
  return warning;
}

}  // namespace

std::vector<Finding> GapsIn(std::span<const ScannedSource* const> sources, bool found_failure,
                            const FindingWriter& writer) {
  constexpr size_t kMostWarnings = limits::kFindingsPerList / 2;
  // The names of the files, by the notice and its detail.
  std::map<std::pair<std::string_view, std::string>, std::vector<std::string>> gaps;
  for (const ScannedSource* source : sources) {
    if (!source->missing.empty())
      gaps[{"logs-missing", ""}].push_back(absl::StrFormat("%s (%s)", source->node(), source->missing));
    for (const Unread& unread : source->unread) {
      // A caller may feed a single error without a line feed. If the error was found, nothing was missed.
      if (!found_failure || unread.reason != Unread::Reason::kNoLineFeeds)
        gaps[{NameOf(unread.reason), unread.detail}].push_back(unread.file);
    }
  }
  if (gaps.empty() && !found_failure && std::ranges::none_of(sources, &ScannedSource::has_log)) {
    for (const ScannedSource* source : sources) gaps[{"no-log-found", ""}].push_back(source->name);
  }

  std::vector<Finding> warnings;
  for (const auto& [gap, files] : gaps) {
    if (warnings.size() < kMostWarnings) warnings.push_back(GapWarning(gap.first, gap.second, files, writer));
  }
  return warnings;
}

void RenumberLines(std::span<const ScannedSource* const> sources, Report& report) {
  NameMap<const LineMap*> maps;
  for (const ScannedSource* source : sources) {
    if (!source->line_map.ranges.empty()) maps.emplace(ValidUtf8(source->name), &source->line_map);
  }
  if (maps.empty()) return;
  const auto line_in = [&](const std::string& file, int64_t line) {
    const auto map = maps.find(file);
    return map == maps.end() ? line : map->second->LineOf(line);
  };
  const auto renumber = [&](Place& place) {
    if (place.line) place.line = line_in(place.file, *place.line);
  };
  auto renumber_evidence = [&](std::string_view /*key*/, Evidence& evidence) { renumber(evidence.place); };
  FieldWalker(renumber_evidence).Enter(report);
  if (std::optional<Finding>& cause = report.root_cause) {
    for (ContextLine& line : cause->context) line.line = line_in(cause->evidence.front().place.file, line.line);
  }
  for (auto& [name, fact] : report.facts) renumber(fact.source);
}

}  // namespace inferdiag::core
