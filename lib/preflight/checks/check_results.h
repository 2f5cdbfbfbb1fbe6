#pragma once

#include <absl/functional/function_ref.h>

#include <initializer_list>
#include <string_view>
#include <vector>

#include "preflight/checks/evaluator.h"
#include "result/report.h"

namespace inferdiag::core {

// A constraint whose condition is true.
struct CheckResult {
  const Constraint* constraint;
  Constraint::Says says;  // Weaker than the constraint's own level if the facts are uncertain.
};

// Evaluates the constraints for which `wanted` is true. Returns the ones that hold, the most severe first. Of several
// with the same finding id, only the most severe is returned.
std::vector<CheckResult> RunChecks(Evaluator& evaluator, absl::FunctionRef<bool(const CheckResult&)> wanted);

Severity SeverityOf(const CheckResult& check);

// The search for a corrected command needs only the titles and fixes of errors and warnings.
enum class Detail { kAll, kProblemsOnly };

// Fills in the constraint's text. `evaluator` must be the one that produced `check`.
Finding FindingOf(const CheckResult& check, Evaluator& evaluator, Language language, Detail detail = Detail::kAll);

// The "facts" of a result: the facts in `names`, and each package's version. With `all`, every fact that was used.
NameMap<Fact> ReportedFacts(Evaluator& evaluator, std::initializer_list<std::string_view> names, bool all);

}  // namespace inferdiag::core
