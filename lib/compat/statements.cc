#include "compat/statements.h"

#include <algorithm>

#include "base/limits.h"
#include "base/version.h"
#include "facts/launch_syntax.h"
#include "secrets/secrets.h"
#include "signatures/advice.h"

namespace inferdiag::core {
namespace {

using Says = Constraint::Says;

// What a later release refuses is not known, though arithmetic stays true.
bool IsPastKnowledge(Deduction& deduction) {
  const Engine* engine = deduction.rules().EngineNamed(deduction.TextOf("engine"));
  return engine != nullptr && Version::Parse(deduction.TextOf("engine_version")) > Version::Parse(engine->newest);
}

}  // namespace

std::vector<Statement> StatementsOf(Deduction& deduction, absl::FunctionRef<bool(const Statement&)> wanted) {
  const bool past_knowledge = IsPastKnowledge(deduction);
  std::vector<Statement> all;
  for (const Constraint& constraint : deduction.rules().constraints()) {
    const bool unsure =
        deduction.givens().open_ended || (past_knowledge && constraint.about != Constraint::About::kLaunch);
    const Statement statement{&constraint, unsure ? std::max(constraint.says, Says::kDoubtful) : constraint.says};
    if (wanted(statement) && deduction.Holds(constraint.condition)) all.push_back(statement);
  }
  std::ranges::stable_sort(all, {}, [](const Statement& statement) { return statement.constraint->says; });

  std::vector<Statement> statements;
  for (const Statement& statement : all) {
    const auto has_id = [&](const Statement& held) { return held.constraint->rule == statement.constraint->rule; };
    if (std::ranges::none_of(statements, has_id)) statements.push_back(statement);
  }
  return statements;
}

Severity SeverityOf(const Statement& statement) {
  if (statement.says == Says::kUnsupported) return Severity::kError;
  return statement.says <= Says::kFallback ? Severity::kWarning : Severity::kNote;
}

Finding FindingOf(const Statement& statement, Deduction& deduction, Language language, Detail detail) {
  const Constraint& constraint = *statement.constraint;
  const Says says = statement.says;
  const auto lookup = [&](std::string_view name) -> std::optional<std::string> {
    const std::optional<std::string> text = deduction[name].Text();
    return text ? std::optional(ValidUtf8(Head(*text, limits::kValueBytes))) : std::nullopt;
  };
  const Constraint::Wording& wording = *constraint.wording;
  Finding finding{.id = constraint.rule,
                  .category = constraint.category,
                  .severity = SeverityOf(statement),
                  .title = ExpandOrOutline(wording.title.In(language), lookup),
                  .fingerprint = Fingerprint(constraint.rule, "")};
  if (detail == Detail::kAll) {
    finding.explanation = ExpandOrOutline(wording.explanation.In(language), lookup);
    finding.sources = wording.sources;
  }
  if (says == Says::kDoubtful) {
    finding.confidence = Confidence::kPossible;
  } else if (deduction["version_assumed"].Truth() != true) {
    finding.confidence = Confidence::kCertain;
  }
  if (says == Says::kUnsupported) finding.restart_helps = false;
  if (says > Says::kFallback && wording.fixes.empty()) return finding;
  if (detail == Detail::kAll) finding.evidence = deduction.EvidenceFor(constraint.condition);
  for (const Constraint::Remedy& remedy : wording.fixes) {
    if (remedy.condition && !deduction.Holds(*remedy.condition)) continue;
    if (std::optional<Fix> fix = FixOf(remedy.advice, language, lookup)) finding.fixes.push_back(*std::move(fix));
  }
  return finding;
}

NameMap<Fact> ReportedFacts(Deduction& deduction, std::initializer_list<std::string_view> names, bool all) {
  std::vector<std::string> wanted = all ? deduction.Derived() : std::vector<std::string>();
  wanted.insert(wanted.end(), names.begin(), names.end());
  for (const auto& [name, given] : deduction.givens().facts) {
    const bool inherited = name.starts_with("env.") && !given.evidence;
    if (all ? !IsSecretName(name) && !inherited : name.ends_with("_version") && name.find('.') == std::string::npos) {
      wanted.push_back(name);
    }
  }
  NameMap<Fact> facts;
  for (const std::string& name : wanted) {
    const std::optional<std::string> text = deduction[name].Text();
    if (!text) continue;
    Fact& fact = facts[ValidUtf8(name)] = {ValidUtf8(*text)};
    const bool is_name = name.ends_with("_version") || name == "device" || name == "architecture" || name == "model";
    if (const std::optional<int64_t> number = ParseInteger(*text); number && !is_name) fact.value = *number;
  }
  return facts;
}

}  // namespace inferdiag::core
