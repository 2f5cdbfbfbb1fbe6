#include "compat/judgement.h"

#include <algorithm>

#include "compat/statements.h"
#include "report/answer_phrases.h"

namespace inferdiag::core {
namespace {

using Says = Constraint::Says;

Verdict VerdictOn(const std::vector<Finding>& findings, bool identified) {
  if (std::ranges::count(findings, Severity::kError, &Finding::severity) > 0) return Verdict::kFail;
  if (std::ranges::count(findings, Severity::kWarning, &Finding::severity) > 0) return Verdict::kWarn;
  return identified ? Verdict::kOk : Verdict::kUnknown;
}

Preflight JudgeOne(const Givens& givens, const Request& request, const CompatRules& rules) {
  Deduction deduction(rules, givens, request.all_facts);
  Preflight result{.knowledge_version = rules.version(), .language = request.language};
  Memory memory;
  // Only a question with no launch has a use for being told what is supported.
  const auto wanted = [](const Constraint& constraint) { return constraint.says != Says::kSupported; };
  for (const Statement& statement : StatementsOf(deduction, wanted)) {
    Finding finding = FindingOf(statement, deduction, request.language);
    if (statement.says == Says::kSkipped) result.skipped.push_back({finding.id, finding.title});
    if (statement.says == Says::kArithmetic) memory.arithmetic.push_back(finding.title);
    if (statement.says <= Says::kNote) result.findings.push_back(std::move(finding));
  }
  for (const auto& [name, fact] : Memory::kFigures) {
    if (const std::optional<int64_t> figure = deduction[fact].Integer()) memory.figures.emplace(name, *figure);
  }
  if (memory.figures.contains("weight_bytes")) result.memory = std::move(memory);

  const bool identified = deduction["architecture"].known() && deduction["model_source"].known() &&
                          rules.EngineNamed(deduction.TextOf("engine")) != nullptr && !givens.flags_hidden;
  result.verdict = VerdictOn(result.findings, identified);
  result.facts = ReportedFacts(
      deduction,
      {"engine", "vendor", "device", "architecture", "device_bytes", "device_count", "model", "dtype", "quantization",
       "kv_cache_dtype", "tensor_parallel", "pipeline_parallel", "data_parallel", "context", "parameters"},
      request.all_facts);
  return result;
}

std::string DeviceOf(const Preflight& result) {
  const auto name = result.facts.find("device");
  const auto bytes = result.facts.find("device_bytes");
  const std::string size =
      bytes == result.facts.end() ? "" : InBinaryUnits(ParseNumber(TextOf(bytes->second)).value_or(0));
  return (name == result.facts.end() ? "?" : TextOf(name->second)) + (size.empty() ? "" : " (" + size + ")");
}

void AddFinding(Finding finding, std::vector<Finding>& findings) {
  const auto held = std::ranges::find(findings, finding.id, &Finding::id);
  if (held == findings.end()) {
    findings.push_back(std::move(finding));
  } else if (finding.severity < held->severity) {
    *held = std::move(finding);
  }
}

// Of one device that may be several things.
Preflight Reconcile(std::vector<Preflight> readings, Language language) {
  if (readings.size() == 1) return std::move(readings.front());
  // The figures are those of the kindest reading, so that a failure's are beyond doubt.
  const auto room = [](const Preflight& it) {
    return it.memory && it.memory->figures.contains("device_bytes") ? it.memory->figures.at("device_bytes") : 0;
  };
  std::ranges::stable_sort(readings, {}, [&](const Preflight& it) {
    return std::pair(it.verdict, it.verdict == Verdict::kFail ? -room(it) : room(it));
  });
  Preflight result = readings.front();
  const bool all_fail = result.verdict == Verdict::kFail;
  result.findings.clear();
  for (const Preflight& reading : readings) {
    for (Finding finding : reading.findings) {
      const auto shares_it = [&](const Preflight& other) {
        return std::ranges::any_of(other.findings, [&](const Finding& it) { return it.id == finding.id; });
      };
      if (!std::ranges::all_of(readings, shares_it)) {
        finding.title = phrases::Filled(phrases::kIfDeviceIs.In(language), {DeviceOf(reading), finding.title});
      }
      if (!all_fail && finding.severity == Severity::kError) {
        finding.severity = Severity::kWarning;
        finding.confidence = Confidence::kPossible;
      }
      AddFinding(std::move(finding), result.findings);
    }
  }
  result.verdict = VerdictOn(result.findings, result.verdict != Verdict::kUnknown);
  return result;
}

}  // namespace

Preflight Judge(const std::vector<Alternatives>& kinds, const Request& request, const CompatRules& rules) {
  std::vector<Preflight> each_kind;
  for (const Alternatives& alternatives : kinds) {
    std::vector<Preflight> readings;
    for (const Givens& givens : alternatives) readings.push_back(JudgeOne(givens, request, rules));
    each_kind.push_back(Reconcile(std::move(readings), request.language));
  }
  Preflight result = *std::ranges::max_element(each_kind, {}, &Preflight::verdict);
  for (Preflight& kind : each_kind) {
    for (Finding& finding : kind.findings) AddFinding(std::move(finding), result.findings);
  }
  std::ranges::stable_sort(result.findings, {}, &Finding::severity);
  return result;
}

}  // namespace inferdiag::core
