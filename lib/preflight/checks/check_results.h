#pragma once

#include <absl/functional/function_ref.h>

#include <initializer_list>
#include <string_view>
#include <vector>

#include "preflight/checks/evaluator.h"
#include "result/report.h"

namespace inferdiag::core {

// A constraint that holds.
struct CheckResult {
  const Constraint* constraint;
  Constraint::Says says;  // Less than the constraint does, where the facts are not sure.
};

// Only those are tried that would be `wanted` if they held. Gravest first, and one for each id of a finding.
std::vector<CheckResult> CheckResultsOf(Evaluator& evaluator, absl::FunctionRef<bool(const CheckResult&)> wanted);

Severity SeverityOf(const CheckResult& statement);

// A launch that is only being tried out needs no more than its errors and warnings, with their titles and fixes.
enum class Detail { kAll, kFaults };

// Puts it into words, with the facts of the deduction that it came from.
Finding FindingOf(const CheckResult& statement, Evaluator& evaluator, Language language, Detail detail = Detail::kAll);

// For a result's "facts": those of `names` that are known and each package's version, or else `all` that were used.
NameMap<Fact> ReportedFacts(Evaluator& evaluator, std::initializer_list<std::string_view> names, bool all);

}  // namespace inferdiag::core
