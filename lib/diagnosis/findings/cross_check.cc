#include "diagnosis/findings/cross_check.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/lists.h"
#include "launch/launch_reader.h"
#include "launch/launch_writer.h"
#include "preflight/checks/check_results.h"
#include "preflight/facts/device_facts.h"
#include "preflight/facts/launch_facts.h"

namespace inferdiag::core {
namespace {

using Says = Constraint::Says;

// A post may show the launch that worked, or one that was edited after the log was made.
bool AgreesWithLog(const GivenFacts& givens, const Setup& setup, const LaunchRules& rules) {
  Evaluator evaluator(rules, givens);
  return std::ranges::all_of(
      std::array{"engine", "model", "tensor_parallel", "pipeline_parallel"}, [&](const char* name) {
        const auto logged = setup.facts().find(name);
        return logged == setup.facts().end() || logged->second.observation.priority < FactPriority::kLogged ||
               evaluator[name].Text().value_or(logged->second.observation.value) == logged->second.observation.value;
      });
}

std::optional<Launch> LaunchShown(const Candidate& root, const LaunchRules& rules) try {
  const ScannedSource& source = *root.run_context->source;
  const LaunchExcerpt* excerpt = source.facts.launches().Nearest(root.event().position);
  if (excerpt == nullptr) return std::nullopt;
  std::vector<Launch> launches = LaunchesInText(source.name, excerpt->text, rules.engines(), excerpt->line);
  if (launches.size() != 1) return std::nullopt;
  return std::move(launches.front());
} catch (const Error&) {
  // What was pasted need not be whole.
  return std::nullopt;
}

GivenFacts::Given GivenOf(const std::string& name, const Setup::Value& value, bool quoted = true) {
  const Observation& seen = value.observation;
  if (seen.value.find('$') != std::string::npos) return {Value::Hidden()};
  if (!quoted) return {Value(seen.value)};
  return {Value(seen.value), Evidence{{ValidUtf8(value.file), seen.line}, ValidUtf8(name) + "=" + seen.value}};
}

// A variable that is set anywhere else in a post may belong to another launch.
bool StandsJustAbove(const Setup::Value& variable, const Launch& launch) {
  constexpr int64_t kMostLines = 20;
  const int64_t distance = launch.program.empty() ? -1 : launch.program.back().line - variable.observation.line;
  return !launch.container && variable.file == launch.file && distance >= 0 && distance <= kMostLines;
}

bool AccountsFor(const Constraint& constraint, const Finding& cause) {
  return constraint.says <= Says::kFallback &&
         (constraint.rule == cause.id || std::ranges::count(constraint.explains, cause.id) > 0);
}

// How far the failed launch came, which disproves some of what the constraints say.
struct Headway {
  bool served;
  bool loaded;
};

Headway HeadwayOf(const Candidate& root) {
  const Timeline& timeline = root.run_context->run->timeline();
  return {.served = timeline.LastSuccess() != 0 || root.phase >= Phase::kServing,
          .loaded = root.phase >= Phase::kLoad || timeline.Reached(Milestone::Kind::kLoad)};
}

// An engine that went on to load the model has disproved that its command line cannot work.
bool IsWorthNoting(const CheckResult& statement, Headway headway, bool device_is_sure) {
  if (statement.says >= Says::kFallback || headway.served) return false;
  if (statement.constraint->about != Constraint::About::kLaunch) return device_is_sure;
  return statement.says != Says::kUnsupported || !headway.loaded;
}

// Adds what the log shows to the facts of its launch, if it has one.
void GiveSetup(const Setup& setup, const std::optional<Launch>& launch, const LaunchRules& rules, GivenFacts& givens) {
  if (!launch) givens = {.flags_hidden = true, .variables_hidden = true};
  givens.Set("occasion", "diagnosis");
  for (const auto& [name, value] : setup.settings()) {
    const bool stands = value.observation.priority == FactPriority::kLogged || !launch;
    if (stands && value.observation.value != "none") givens.facts["flag." + name] = GivenOf(name, value);
  }
  for (const auto& [name, value] : setup.facts()) {
    const FactPriority priority = value.observation.priority;
    if (name.starts_with("env.")) {
      if (launch && StandsJustAbove(value, *launch)) givens.facts.emplace(name, GivenOf(name.substr(4), value));
      continue;
    }
    // A version in prose or in a path may be any package's, at any time.
    const bool is_version = name.ends_with("_version");
    if (is_version && priority < FactPriority::kMark) continue;
    if (priority > FactPriority::kCommand) givens.facts.erase(name);
    if (priority != FactPriority::kCommand || !launch)
      givens.facts.emplace(name, GivenOf(name, value, is_version || name == "dtype"));
  }
  givens.facts.erase("engine_version");
  SettleEngineVersion(rules, givens);
  // Unlike a launch to come, one that has run is of some version that nobody can assume.
  if (Evaluator(rules, givens)["version_assumed"].Truth() == true) givens.facts.erase("engine_version");
  givens.SetTruth("version_assumed", false);
}

// The facts for each chip that the log's name for the device may stand for. Never empty.
Alternatives WithLoggedDevice(GivenFacts givens, const Setup& setup, const DeviceCatalog& hardware) {
  const std::string device(setup.Fact("device").value_or(""));
  std::vector<const Architecture*> architectures;
  for (const Reading& reading : hardware.Resolve(device, setup.Fact("vendor").value_or("")))
    AddOnce(reading.architecture, architectures);
  Alternatives alternatives(std::max<size_t>(architectures.size(), 1) - 1, givens);
  alternatives.push_back(std::move(givens));
  for (size_t at = 0; at < architectures.size(); ++at) {
    // Cards are refitted and sliced, so a name says little of the memory that this one had.
    GiveReading({architectures[at]}, hardware, alternatives[at]);
    alternatives[at].Set("device", device);
  }
  return alternatives;
}

// Drops those that do not hold there, or that a graver one with the same id stands for.
void KeepConfirmed(Evaluator& evaluator, std::vector<CheckResult>& statements) {
  if (statements.empty()) return;
  const std::vector<CheckResult> confirmed = CheckResultsOf(evaluator, [&](const CheckResult& other) {
    return std::ranges::any_of(statements,
                               [&](const CheckResult& it) { return it.constraint->rule == other.constraint->rule; });
  });
  std::erase_if(statements, [&](const CheckResult& it) {
    return std::ranges::count(confirmed, it.constraint, &CheckResult::constraint) == 0;
  });
}

void Sharpen(const CheckResult& statement, const Finding& finding, bool sure, Language language, Finding& cause) {
  constexpr Phrase kLead{" The set-up bears this out: ", "环境信息也印证了这一点："};
  cause.explanation.append(kLead.In(language)).append(finding.title).append(Phrase{".", "。"}.In(language));
  if (sure && statement.says == Says::kUnsupported) cause.confidence = Confidence::kCertain;
  for (const std::string& source : finding.sources) {
    if (std::ranges::count(cause.sources, source) == 0) cause.sources.push_back(source);
  }
  // A constraint knows the numbers, so its way to change the launch goes before a rule's general one.
  const std::vector<Fix>& fixes = finding.fixes;
  if (!sure || fixes.empty() || fixes.front().sets.empty() ||
      (!cause.fixes.empty() && !cause.fixes.front().sets.empty()))
    return;
  if (std::ranges::count(cause.fixes, fixes.front().sets, &Fix::sets) == 0 && statement.says == Says::kUnsupported) {
    cause.fixes.insert(cause.fixes.begin(), fixes.front());
  }
}

std::string CorrectedCommand(const Launch& launch, const Fix& fix) {
  const std::optional<Launch> amended = IsPlain(launch) ? Amended(launch, fix.sets, fix.unsets) : std::nullopt;
  if (!amended || CommandOf(*amended) == CommandOf(launch)) return "";
  return ValidUtf8(CommandWithoutSecrets(*amended));
}

void ApplyConstraints(const Alternatives& readings, const Setup& setup, Headway headway, const LaunchRules& rules,
                      Report& report) {
  constexpr size_t kMostNotes = 3;
  const auto device = setup.facts().find("device");
  // A post may name the device on which it works.
  const bool sure = device == setup.facts().end() || device->second.observation.priority > FactPriority::kMention;
  Finding& cause = *report.root_cause;
  Evaluator evaluator(rules, readings.front());
  std::vector<CheckResult> statements = CheckResultsOf(evaluator, [&](const CheckResult& it) {
    return IsWorthNoting(it, headway, sure) || AccountsFor(*it.constraint, cause);
  });
  KeepConfirmed(evaluator, statements);
  for (const GivenFacts& givens : std::span(readings).subspan(1)) {
    Evaluator other(rules, givens);
    KeepConfirmed(other, statements);
  }

  bool sharpened = false;
  size_t notes = 0;
  for (const CheckResult& statement : statements) {
    if (AccountsFor(*statement.constraint, cause)) {
      if (std::exchange(sharpened, true)) continue;
      Sharpen(statement, FindingOf(statement, evaluator, report.language), sure, report.language, cause);
    } else if (++notes <= kMostNotes) {
      Finding& note = report.notes.emplace_back(FindingOf(statement, evaluator, report.language));
      note.severity = Severity::kWarning;
      note.confidence = std::max(note.confidence, Confidence::kLikely);
    }
  }
}

}  // namespace

void CrossCheck(const Candidate& root, const LaunchRules& rules, Report& report) {
  const Setup& setup = root.run_context->setup;
  const Finding& cause = *report.root_cause;
  const Headway headway = HeadwayOf(root);
  const auto explains = [&](const Constraint& constraint) { return AccountsFor(constraint, cause); };
  const bool constraints_matter = !headway.served || std::ranges::any_of(rules.constraints(), explains);
  const auto fix_changes_launch = [&] {
    return report.status == Status::kDiagnosed && !cause.fixes.empty() &&
           !(cause.fixes.front().sets.empty() && cause.fixes.front().unsets.empty());
  };
  if (!constraints_matter && !fix_changes_launch()) return;

  std::optional<Launch> launch = LaunchShown(root, rules);
  GivenFacts givens;
  if (launch) GiveLaunch(*launch, rules, givens);
  if (launch && !AgreesWithLog(givens, setup, rules)) launch.reset();
  if (constraints_matter) {
    GiveSetup(setup, launch, rules, givens);
    ApplyConstraints(WithLoggedDevice(std::move(givens), setup, rules.hardware()), setup, headway, rules, report);
  }
  if (launch && fix_changes_launch()) report.suggested_command = CorrectedCommand(*launch, cause.fixes.front());
}

}  // namespace inferdiag::core
