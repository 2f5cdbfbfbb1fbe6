#include "preflight/cluster/cluster_verdict.h"

#include <algorithm>

#include "base/lists.h"
#include "render/describe.h"
#include "render/messages.h"

namespace inferdiag::core {
namespace {

struct Occurrence {
  const std::string* node;
  const Finding* finding;
};

// Merges the findings with one id. The text comes from the first node where the finding is most severe.
Finding MergeOccurrences(const std::vector<Occurrence>& occurrences, size_t nodes, Language language) {
  const auto severity = [](const Occurrence& it) { return it.finding->severity; };
  Finding finding = *std::ranges::min_element(occurrences, {}, severity)->finding;
  std::vector<std::string> same;
  std::vector<std::string> similar;
  for (const Occurrence& it : occurrences) (it.finding->title == finding.title ? same : similar).push_back(*it.node);
  if (same.size() == nodes) return finding;
  finding.title = messages::Filled(messages::kOnNodes.In(language), {NodeList(same, language), finding.title});
  if (!similar.empty())
    finding.title += messages::Filled(messages::kLikewiseOn.In(language), {NodeList(similar, language)});
  finding.process_id.host = same.front();
  finding.count = std::ssize(occurrences);
  return finding;
}

// Greater is worse. Of two nodes with the same verdict, the node with less room for the KV cache is worse.
std::pair<Verdict, int64_t> SeverityKey(const NodeResult& on_node) {
  const std::optional<Memory>& memory = on_node.result.memory;
  const bool has_figure = memory && memory->figures.contains("cache_bytes");
  return {on_node.result.verdict, has_figure ? -memory->figures.at("cache_bytes") : INT64_MIN};
}

}  // namespace

void DowngradeErrors(Preflight& result, const std::vector<Finding>& certain_findings) {
  if (result.verdict != Verdict::kFail) return;
  result.verdict = Verdict::kWarn;
  for (Finding& finding : result.findings) {
    if (finding.severity != Severity::kError) continue;
    const auto is_same_error = [&](const Finding& it) {
      return it.id == finding.id && it.severity == Severity::kError;
    };
    if (std::ranges::any_of(certain_findings, is_same_error)) {
      result.verdict = Verdict::kFail;
    } else {
      finding.severity = Severity::kWarning;
      finding.confidence = Confidence::kPossible;
    }
  }
}

Preflight CombineNodeResults(const std::vector<NodeResult>& results) {
  Preflight result = std::ranges::max_element(results, {}, SeverityKey)->result;
  std::vector<std::string> ids;
  NameMap<std::vector<Occurrence>> occurrences;
  for (const NodeResult& on_node : results) {
    for (const Finding& finding : on_node.result.findings) {
      AddOnce(finding.id, ids);
      occurrences[finding.id].push_back({&on_node.node, &finding});
    }
    for (const Preflight::Skipped& check : on_node.result.skipped) {
      if (std::ranges::count(result.skipped, check.id, &Preflight::Skipped::id) == 0) result.skipped.push_back(check);
    }
  }
  result.findings.clear();
  for (const std::string& id : ids)
    result.findings.push_back(MergeOccurrences(occurrences[id], results.size(), result.language));
  std::ranges::stable_sort(result.findings, {}, &Finding::severity);
  return result;
}

}  // namespace inferdiag::core
