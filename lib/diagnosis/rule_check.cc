#include "diagnosis/rule_check.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/formatted.h"
#include "diagnosis/findings/findings.h"
#include "diagnosis/incident.h"
#include "hardware/probe_output.h"
#include "preflight/preflight.h"
#include "result/report_writer.h"

namespace inferdiag::core {
namespace {

// Empty if the example comes out as it should.
std::string FaultIn(const Example& example, bool should_match, const Rule& rule, const Catalog& catalog) {
  Forms forms;
  SourceScanner scanner(catalog, forms, "");
  // In an example, such a line stands for real evidence.
  for (const std::string_view line : Split(example.log, '\n')) {
    if (line.starts_with(kObserved)) {
      scanner.Observe(line);
    } else {
      scanner.Feed(std::string(line) + '\n');
    }
  }
  const ScannedSource source = std::move(scanner).Finish();
  const Incident incident(std::array{&source}, catalog);

  const auto found = std::ranges::find_if(incident.candidates(), [&](const Candidate& candidate) {
    return candidate.rule->id == rule.id && (should_match || candidate.disposition != Disposition::kIrrelevant);
  });
  if (!should_match) return found == incident.candidates().end() ? "" : "the rule matches";

  const Candidate* root = incident.root();
  const std::string instead = root == nullptr ? "no failure is found" : "the root cause is " + root->rule->id;
  if (found == incident.candidates().end()) return "the rule does not match; " + instead;
  const bool must_be_root = rule.role == Role::kCause || rule.role == Role::kClassifier;
  if (must_be_root && (root == nullptr || root->rule->id != rule.id)) return "the rule matches, but " + instead;

  const Captures captures = CapturesOf(must_be_root ? *root : *found);
  for (const auto& [name, wanted] : example.captures) {
    const auto capture = captures.find(name);
    const std::string got = capture == captures.end() ? "" : capture->second;
    if (got != wanted) return Formatted(R"({%s} is "%s", not "%s")", name, got, wanted);
  }
  return "";
}

std::string FaultIn(const Request& example, bool should_match, const Constraint& constraint,
                    const Catalog& catalog) try {
  if (HoldsFor(constraint, example, catalog.launch_rules()) == should_match) return "";
  return should_match ? "the constraint does not hold" : "the constraint holds";
} catch (const Error& error) {
  return error.what();
}

std::string FaultIn(const Probe::Example& example, const Probe& probe, const Catalog& catalog) {
  const std::vector<FoundDevice> found =
      ReadProbeOutput(example.output, catalog.launch_rules().hardware().probes()).devices;
  if (std::ssize(found) != example.count) return Formatted("%d devices are found", found.size());
  if (found.empty()) return "";
  const FoundDevice& first = found.front();
  if (first.vendor == probe.vendor && first.name == example.name && first.memory_mib == example.memory_mib) return "";
  return Formatted(R"(the first is %s's "%s", with %d MiB)", first.vendor, first.name, first.memory_mib.value_or(0));
}

}  // namespace

std::string CheckExamples(const CatalogBuilder& builder, Format format) {
  const std::shared_ptr<const Catalog> catalog = builder.Build();
  int64_t rules = 0;
  int64_t tried = 0;
  std::vector<std::string> faults;
  for (const KnowledgeFile& document : builder.added()) {
    const auto try_each = [&](const std::string& place, const auto& examples, const auto&... judged_by) {
      for (size_t index = 0; index < examples.size(); ++index, ++tried) {
        const std::string fault = FaultIn(examples[index], judged_by..., *catalog);
        if (!fault.empty()) faults.push_back(Formatted("%s: %s[%d]: %s", document.name, place, index, fault));
      }
    };
    const auto check = [&](const std::string& list, const auto& entries) {
      for (const auto& entry : entries) {
        ++rules;
        try_each(Formatted("%s[%s].examples.match", list, entry.id), entry.matches, true, entry);
        try_each(Formatted("%s[%s].examples.no_match", list, entry.id), entry.near_misses, false, entry);
      }
    };
    check("rules", document.rules);
    check("constraints", document.constraints);
    for (const Probe& probe : document.probes) try_each("probes[" + probe.id + "].examples", probe.examples, probe);
  }
  if (!faults.empty()) throw Error(Error::Kind::kBadRules, absl::StrJoin(faults, "\n"));
  if (format != Format::kJson) return Formatted("ok: rules: %d, examples: %d\n", rules, tried);
  return Indented(Envelope(catalog->version(), {{"rules_checked", rules}, {"examples_checked", tried}}));
}

}  // namespace inferdiag::core
