#pragma once

#include <absl/functional/function_ref.h>

#include <initializer_list>
#include <string_view>
#include <vector>

#include "compat/deduction.h"
#include "report/report.h"

namespace inferdiag::core {

// A constraint that holds.
struct Statement {
  const Constraint* constraint;
  Constraint::Says says;  // Less than the constraint does, where the facts are not sure.
};

// Only those are tried that would be `wanted` if they held. Gravest first, and one for each id of a finding.
std::vector<Statement> StatementsOf(Deduction& deduction, absl::FunctionRef<bool(const Statement&)> wanted);

Severity SeverityOf(const Statement& statement);

// A launch that is only being tried out needs no more than its errors and warnings, with their titles and fixes.
enum class Detail { kAll, kFaults };

// Puts it into words, with the facts of the deduction that it came from.
Finding FindingOf(const Statement& statement, Deduction& deduction, Language language, Detail detail = Detail::kAll);

// For a result's "facts": those of `names` that are known and each package's version, or else `all` that were used.
NameMap<Fact> ReportedFacts(Deduction& deduction, std::initializer_list<std::string_view> names, bool all);

}  // namespace inferdiag::core
