#include "diagnosis/cross_check.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/lists.h"
#include "compat/device_facts.h"
#include "compat/launch_facts.h"
#include "compat/statements.h"
#include "launch/launch_reader.h"
#include "launch/launch_writer.h"

namespace inferdiag::core {
namespace {

using Says = Constraint::Says;

// A post may show the launch that worked, or one that was edited after the log was made.
bool AgreesWithLog(const Launch& launch, const Setup& setup, const CompatRules& rules) {
  Givens givens;
  GiveLaunch(launch, rules, givens);
  Deduction deduction(rules, givens);
  return std::ranges::all_of(
      std::array{"engine", "model", "tensor_parallel", "pipeline_parallel"}, [&](const char* name) {
        const auto logged = setup.facts().find(name);
        return logged == setup.facts().end() || logged->second.observation.authority < Authority::kLogged ||
               deduction[name].Text().value_or(logged->second.observation.value) == logged->second.observation.value;
      });
}

std::optional<Launch> LaunchShown(const Suspect& root, const CompatRules& rules) try {
  const ScannedSource& source = *root.scene->source;
  const LaunchExcerpt* excerpt = source.facts.launches().Nearest(root.event().position);
  if (excerpt == nullptr) return std::nullopt;
  std::vector<Launch> launches = LaunchesInText(source.name, excerpt->text, rules.engines(), excerpt->line);
  if (launches.size() != 1 || !AgreesWithLog(launches.front(), root.scene->setup, rules)) return std::nullopt;
  return std::move(launches.front());
} catch (const Error&) {
  // What was pasted need not be whole.
  return std::nullopt;
}

Givens::Given GivenOf(const std::string& name, const Setup::Value& value, bool quoted = true) {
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

// An engine that went on to load the model has disproved that its command line cannot work.
bool IsWorthNoting(const Statement& statement, const Suspect& root, bool device_is_sure) {
  const Timeline& timeline = root.scene->run->timeline();
  if (statement.says == Says::kFallback || timeline.LastSuccess() != 0 || root.phase >= Phase::kServing) return false;
  if (statement.constraint->about != Constraint::About::kLaunch) return device_is_sure;
  return statement.says != Says::kUnsupported ||
         (root.phase < Phase::kLoad && !timeline.Reached(Milestone::Kind::kLoad));
}

Givens GivensOf(const Setup& setup, const std::optional<Launch>& launch, const CompatRules& rules) {
  Givens givens{.flags_hidden = !launch, .variables_hidden = !launch};
  givens.Set("occasion", "diagnosis");
  if (launch) GiveLaunch(*launch, rules, givens);
  for (const auto& [name, value] : setup.settings()) {
    const bool stands = value.observation.authority == Authority::kLogged || !launch;
    if (stands && value.observation.value != "none") givens.facts["flag." + name] = GivenOf(name, value);
  }
  for (const auto& [name, value] : setup.facts()) {
    const Authority authority = value.observation.authority;
    if (name.starts_with("env.")) {
      if (launch && StandsJustAbove(value, *launch)) givens.facts.emplace(name, GivenOf(name.substr(4), value));
      continue;
    }
    // A version in prose or in a path may be any package's, at any time.
    const bool is_version = name.ends_with("_version");
    if (is_version && authority < Authority::kMark) continue;
    if (authority > Authority::kCommand) givens.facts.erase(name);
    if (authority != Authority::kCommand || !launch)
      givens.facts.emplace(name, GivenOf(name, value, is_version || name == "dtype"));
  }
  givens.facts.erase("engine_version");
  SettleEngineVersion(rules, givens);
  // Unlike a launch to come, one that has run is of some version that nobody can assume.
  if (Deduction(rules, givens)["version_assumed"].Truth() == true) givens.facts.erase("engine_version");
  givens.SetTruth("version_assumed", false);
  return givens;
}

// The facts for each chip that the log's name for the device may stand for. Never empty.
Alternatives WithLoggedDevice(Givens givens, const Setup& setup, const DeviceCatalog& hardware) {
  const std::string device(setup.Fact("device").value_or(""));
  Alternatives alternatives;
  std::vector<const Architecture*> architectures;
  for (const Reading& reading : hardware.Resolve(device, setup.Fact("vendor").value_or("")))
    AddOnce(reading.architecture, architectures);
  for (const Architecture* architecture : architectures) {
    // Cards are refitted and sliced, so a name says little of the memory that this one had.
    GiveReading({architecture}, hardware, alternatives.emplace_back(givens));
    alternatives.back().Set("device", device);
  }
  if (alternatives.empty()) alternatives.push_back(std::move(givens));
  return alternatives;
}

// The faults that the deduction finds, and that are there with each of the other facts too.
std::vector<Statement> CommonFaults(Deduction& deduction, std::span<const Givens> others) {
  std::vector<Statement> common =
      StatementsOf(deduction, [](const Constraint& it) { return it.says <= Says::kFallback; });
  for (const Givens& givens : others) {
    const auto is_in_question = [&](const Constraint& constraint) {
      return std::ranges::any_of(common, [&](const Statement& it) { return it.constraint->rule == constraint.rule; });
    };
    Deduction other(deduction.rules(), givens);
    const std::vector<Statement> statements = StatementsOf(other, is_in_question);
    std::erase_if(common, [&](const Statement& it) {
      return std::ranges::count(statements, it.constraint, &Statement::constraint) == 0;
    });
  }
  return common;
}

void Sharpen(const Statement& statement, const Finding& finding, bool sure, Language language, Finding& cause) {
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

}  // namespace

void CrossCheck(const Suspect& root, const CompatRules& rules, Report& report) {
  constexpr size_t kMostNotes = 3;
  const Setup& setup = root.scene->setup;
  const std::optional<Launch> launch = LaunchShown(root, rules);
  const auto device = setup.facts().find("device");
  // A post may name the device on which it works.
  const bool sure = device == setup.facts().end() || device->second.observation.authority > Authority::kMention;
  Finding& cause = *report.root_cause;
  bool sharpened = false;
  size_t notes = 0;
  const Alternatives readings = WithLoggedDevice(GivensOf(setup, launch, rules), setup, rules.hardware());
  Deduction deduction(rules, readings.front());
  for (const Statement& statement : CommonFaults(deduction, std::span(readings).subspan(1))) {
    if (statement.constraint->rule == cause.id || std::ranges::count(statement.constraint->explains, cause.id) > 0) {
      if (std::exchange(sharpened, true)) continue;
      Sharpen(statement, FindingOf(statement, deduction, report.language), sure, report.language, cause);
    } else if (IsWorthNoting(statement, root, sure) && ++notes <= kMostNotes) {
      Finding& note = report.notes.emplace_back(FindingOf(statement, deduction, report.language));
      note.severity = Severity::kWarning;
      note.confidence = std::max(note.confidence, Confidence::kLikely);
    }
  }
  if (launch && report.status == Status::kDiagnosed && !cause.fixes.empty()) {
    report.suggested_command = CorrectedCommand(*launch, cause.fixes.front());
  }
}

}  // namespace inferdiag::core
