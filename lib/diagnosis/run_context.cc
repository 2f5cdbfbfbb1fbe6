#include "diagnosis/run_context.h"

#include <utility>

namespace inferdiag::core {
namespace {

void CopyValue(const NameMap<Setup::Value>& from, const std::string& name, ObservationTable& to) {
  if (const auto value = from.find(name); value != from.end()) to.Add(name, value->second.observation);
}

Observations ValuesAskedBy(const Rule& rule, const Setup& setup) {
  Observations asked;
  const auto add_fact = [&](const std::string& name) { CopyValue(setup.facts(), name, asked.facts); };
  if (rule.known_issue) add_fact(VersionFact(rule.known_issue->package));
  for (const std::vector<Test>* tests : {&rule.condition.when, &rule.condition.unless}) {
    for (const Test& test : *tests) {
      if (test.subject == Test::Subject::kSetting) CopyValue(setup.settings(), test.name, asked.settings);
      if (test.subject == Test::Subject::kFact) add_fact(test.name == "engine_version" ? "engine" : test.name);
    }
  }
  return asked;
}

}  // namespace

const Setup& RunContext::FullSetup() const {
  if (std::exchange(has_setup, true)) return setup;
  setup = own_setup;
  for (const Setup* other : shared) setup.Borrow(*other);
  return setup;
}

Setup RunContext::SetupFor(const Rule& rule) const {
  std::vector<const Setup*> all = {&own_setup};
  all.insert(all.end(), shared.begin(), shared.end());
  Setup part;
  for (const Setup* one : all) part.Add(ValuesAskedBy(rule, *one), 0, "");

  // Setup derives `engine_version`. One source may name the engine while another gives that package's version.
  if (const std::optional<std::string_view> engine = part.Fact("engine")) {
    const std::string name = VersionFact(*engine);
    for (const Setup* one : all) {
      Observations version;
      CopyValue(one->facts(), name, version.facts);
      part.Add(version, 0, "");
    }
  }
  return part;
}

}  // namespace inferdiag::core
