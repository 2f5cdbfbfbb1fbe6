#include "preflight/checks/evaluate_launch.h"

#include <algorithm>
#include <deque>

#include "render/answer_phrases.h"

namespace inferdiag::core {
namespace {

using Says = Constraint::Says;

Verdict VerdictOn(Severity gravest, bool identified) {
  if (gravest == Severity::kError) return Verdict::kFail;
  if (gravest == Severity::kWarning) return Verdict::kWarn;
  return identified ? Verdict::kOk : Verdict::kUnknown;
}

// What holds if the device is one of the things that it may be. Little of it is put into words unless it is the first.
class Case {
 public:
  Case(const GivenFacts& givens, const Request& request, const LaunchRules& rules, Detail detail)
      : request_(request), detail_(detail), evaluator_(rules, givens, request.all_facts) {
    // Only a question with no launch has a use for being told what is supported.
    statements_ = CheckResultsOf(evaluator_, [&](const CheckResult& it) {
      return detail == Detail::kAll ? it.says != Says::kSupported : it.says <= Says::kFallback;
    });
    const bool identified = evaluator_["architecture"].known() && evaluator_["model_source"].known() &&
                            rules.EngineNamed(evaluator_.TextOf("engine")) != nullptr && !givens.flags_hidden;
    Severity gravest = Severity::kNote;
    for (const CheckResult& statement : statements_) gravest = std::min(gravest, SeverityOf(statement));
    verdict_ = VerdictOn(gravest, identified);
    if (evaluator_["rank_weight_bytes"].Integer()) room_ = evaluator_["device_bytes"].Integer().value_or(0);
  }

  Verdict verdict() const { return verdict_; }
  const std::vector<CheckResult>& statements() const { return statements_; }
  // The kindest comes first, so that a failure's figures are beyond doubt.
  std::pair<Verdict, int64_t> Order() const { return {verdict_, verdict_ == Verdict::kFail ? -room_ : room_}; }

  bool Finds(const std::string& id) const {
    return std::ranges::any_of(
        statements_, [&](const CheckResult& it) { return it.says <= Says::kNote && it.constraint->rule == id; });
  }

  Finding Word(const CheckResult& statement) { return FindingOf(statement, evaluator_, request_.language, detail_); }

  std::string Device() {
    const std::string name = ValidUtf8(evaluator_["device"].Text().value_or("?"));
    const Value bytes = evaluator_["device_bytes"];
    return bytes.known() ? name + " (" + InBinaryUnits(bytes.Number().value_or(0)) + ")" : name;
  }

  // Adds what was skipped, the memory and the facts.
  void Describe(Preflight& result) {
    Memory memory;
    for (const CheckResult& statement : statements_) {
      if (statement.says == Says::kSkipped)
        result.skipped.push_back({statement.constraint->rule, Word(statement).title});
      if (statement.says == Says::kArithmetic) memory.arithmetic.push_back(Word(statement).title);
    }
    for (const auto& [name, fact] : Memory::kFigures) {
      if (const std::optional<int64_t> figure = evaluator_[fact].Integer()) memory.figures.emplace(name, *figure);
    }
    if (memory.figures.contains("weight_bytes")) result.memory = std::move(memory);
    result.facts = ReportedFacts(
        evaluator_,
        {"engine", "vendor", "device", "architecture", "device_bytes", "device_count", "model", "dtype", "quantization",
         "kv_cache_dtype", "tensor_parallel", "pipeline_parallel", "data_parallel", "context", "parameters"},
        request_.all_facts);
  }

 private:
  const Request& request_;
  Detail detail_;
  Evaluator evaluator_;
  std::vector<CheckResult> statements_;
  Verdict verdict_;
  int64_t room_ = 0;
};

void AddFinding(Finding finding, std::vector<Finding>& findings) {
  const auto held = std::ranges::find(findings, finding.id, &Finding::id);
  if (held == findings.end()) {
    findings.push_back(std::move(finding));
  } else if (finding.severity < held->severity) {
    *held = std::move(finding);
  }
}

// Of one device that may be several things, in their Order().
std::vector<Finding> Reconciled(const std::vector<Case*>& cases, Language language) {
  const bool all_fail = cases.front()->verdict() == Verdict::kFail;
  std::vector<Finding> findings;
  for (Case* reading : cases) {
    for (const CheckResult& statement : reading->statements()) {
      const std::string& id = statement.constraint->rule;
      const Severity severity = std::max(SeverityOf(statement), all_fail ? Severity::kError : Severity::kWarning);
      const auto says_as_much = [&](const Finding& held) { return held.id == id && held.severity <= severity; };
      if (statement.says > Says::kNote || std::ranges::any_of(findings, says_as_much)) continue;
      Finding finding = reading->Word(statement);
      if (!std::ranges::all_of(cases, [&](const Case* other) { return other->Finds(id); })) {
        finding.title = phrases::Filled(phrases::kIfDeviceIs.In(language), {reading->Device(), finding.title});
      }
      if (std::exchange(finding.severity, severity) != severity) finding.confidence = Confidence::kPossible;
      AddFinding(std::move(finding), findings);
    }
  }
  return findings;
}

Preflight JudgeKind(const Alternatives& alternatives, const Request& request, const LaunchRules& rules, Detail detail) {
  std::deque<Case> cases;
  std::vector<Case*> in_order;
  for (const GivenFacts& givens : alternatives) in_order.push_back(&cases.emplace_back(givens, request, rules, detail));
  std::ranges::stable_sort(in_order, {}, &Case::Order);

  Preflight result{.knowledge_version = rules.version(), .language = request.language};
  result.findings = Reconciled(in_order, request.language);
  Severity gravest = Severity::kNote;
  for (const Finding& finding : result.findings) gravest = std::min(gravest, finding.severity);
  result.verdict = VerdictOn(gravest, in_order.front()->verdict() != Verdict::kUnknown);
  if (detail == Detail::kAll) in_order.front()->Describe(result);
  return result;
}

}  // namespace

Preflight Judge(const std::vector<Alternatives>& kinds, const Request& request, const LaunchRules& rules,
                Detail detail) {
  std::vector<Preflight> each_kind;
  each_kind.reserve(kinds.size());
  for (const Alternatives& alternatives : kinds) each_kind.push_back(JudgeKind(alternatives, request, rules, detail));
  Preflight result = *std::ranges::max_element(each_kind, {}, &Preflight::verdict);
  for (Preflight& kind : each_kind) {
    for (Finding& finding : kind.findings) AddFinding(std::move(finding), result.findings);
  }
  std::ranges::stable_sort(result.findings, {}, &Finding::severity);
  return result;
}

}  // namespace inferdiag::core
