#include "preflight/cluster/cluster_verdict.h"

#include <algorithm>

#include "base/lists.h"
#include "render/answer_phrases.h"
#include "render/terminal/answer_text.h"

namespace inferdiag::core {
namespace {

struct Occurrence {
  const std::string* node;
  const Finding* finding;
};

// Of one id, in the words of the first node where it is gravest.
Finding Combined(const std::vector<Occurrence>& occurrences, size_t nodes, Language language) {
  const auto severity = [](const Occurrence& it) { return it.finding->severity; };
  Finding finding = *std::ranges::min_element(occurrences, {}, severity)->finding;
  std::vector<std::string> same;
  std::vector<std::string> similar;
  for (const Occurrence& it : occurrences) (it.finding->title == finding.title ? same : similar).push_back(*it.node);
  if (same.size() == nodes) return finding;
  finding.title = phrases::Filled(phrases::kOnNodes.In(language), {NodeList(same, language), finding.title});
  if (!similar.empty())
    finding.title += phrases::Filled(phrases::kLikewiseOn.In(language), {NodeList(similar, language)});
  finding.process_id.host = same.front();
  finding.count = std::ssize(occurrences);
  return finding;
}

// The greater, the worse.
std::pair<Verdict, int64_t> Plight(const NodeVerdict& verdict) {
  const std::optional<Memory>& memory = verdict.result.memory;
  const bool has_figure = memory && memory->figures.contains("cache_bytes");
  return {verdict.result.verdict, has_figure ? -memory->figures.at("cache_bytes") : INT64_MIN};
}

}  // namespace

void Soften(Preflight& result, const std::vector<Finding>& certain) {
  if (result.verdict != Verdict::kFail) return;
  result.verdict = Verdict::kWarn;
  for (Finding& finding : result.findings) {
    if (finding.severity != Severity::kError) continue;
    const auto is_it = [&](const Finding& it) { return it.id == finding.id && it.severity == Severity::kError; };
    if (std::ranges::any_of(certain, is_it)) {
      result.verdict = Verdict::kFail;
    } else {
      finding.severity = Severity::kWarning;
      finding.confidence = Confidence::kPossible;
    }
  }
}

Preflight Combine(const std::vector<NodeVerdict>& verdicts) {
  Preflight result = std::ranges::max_element(verdicts, {}, Plight)->result;
  std::vector<std::string> ids;
  NameMap<std::vector<Occurrence>> occurrences;
  for (const NodeVerdict& verdict : verdicts) {
    for (const Finding& finding : verdict.result.findings) {
      AddOnce(finding.id, ids);
      occurrences[finding.id].push_back({&verdict.node, &finding});
    }
    for (const Preflight::Skipped& check : verdict.result.skipped) {
      if (std::ranges::count(result.skipped, check.id, &Preflight::Skipped::id) == 0) result.skipped.push_back(check);
    }
  }
  result.findings.clear();
  for (const std::string& id : ids)
    result.findings.push_back(Combined(occurrences[id], verdicts.size(), result.language));
  std::ranges::stable_sort(result.findings, {}, &Finding::severity);
  return result;
}

}  // namespace inferdiag::core
