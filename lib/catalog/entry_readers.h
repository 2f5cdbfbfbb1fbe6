#pragma once

#include <string>

#include "base/json_reader.h"
#include "base/lazy.h"
#include "catalog/document.h"
#include "catalog/pattern_reader.h"

// One reader for each kind of entry in a knowledge file.
namespace inferdiag::core {

std::string ReadId(const Json& entry);
NameMap<std::string> ReadStringMap(const Json& json);
std::vector<std::string> ReadSources(const Json& entry);
Advice ReadAdvice(const Json& json, PatternReader& patterns, std::initializer_list<std::string_view> more_keys = {});

// log_entries.cc
Prefix ReadPrefix(const Json& json, PatternReader& patterns);
Shape ReadShape(const Json& json, PatternReader& patterns);
Quote ReadQuote(const Json& json, PatternReader& patterns);
FactRule ReadFactRule(const Json& json, PatternReader& patterns);
Setting ReadSetting(const Json& json, PatternReader& patterns);
Agreement ReadAgreement(const Json& json, PatternReader& patterns);
Milestone ReadMilestone(const Json& json, PatternReader& patterns);

// rule_entries.cc
Rule ReadRule(const Json& json, PatternReader& patterns);
Remedy ReadRemedy(const Json& json, PatternReader& patterns);
Experiment ReadExperiment(const Json& json, PatternReader& patterns);
CodeTable ReadCodeTable(const Json& json, PatternReader& patterns);

// hardware_entries.cc
DataType ReadDataType(const Json& json, PatternReader& patterns);
Vendor ReadVendor(const Json& json, PatternReader& patterns);
Architecture ReadArchitecture(const Json& json, PatternReader& patterns);
Device ReadDevice(const Json& json, PatternReader& patterns);
Probe ReadProbe(const Json& json, PatternReader& patterns);

// compat_entries.cc
Engine ReadEngine(const Json& json, PatternReader& patterns);
ModuleGroup ReadModuleGroup(const Json& json, PatternReader& patterns);
Derivation ReadDerivation(const Json& json, PatternReader& patterns);
Constraint ReadConstraint(const Json& json, PatternReader& patterns);

// Calls `visit(key, list, reader)` for each list that a document has.
template <typename Visit>
void ForEachList(Visit visit) {
  visit("prefixes", &Document::prefixes, ReadPrefix);
  visit("shapes", &Document::shapes, ReadShape);
  visit("quotes", &Document::quotes, ReadQuote);
  visit("facts", &Document::facts, ReadFactRule);
  visit("settings", &Document::settings, ReadSetting);
  visit("milestones", &Document::milestones, ReadMilestone);
  visit("agreements", &Document::agreements, ReadAgreement);
  visit("rules", &Document::rules, ReadRule);
  visit("remedies", &Document::remedies, ReadRemedy);
  visit("experiments", &Document::experiments, ReadExperiment);
  visit("code_tables", &Document::code_tables, ReadCodeTable);
  visit("data_types", &Document::data_types, ReadDataType);
  visit("vendors", &Document::vendors, ReadVendor);
  visit("architectures", &Document::architectures, ReadArchitecture);
  visit("devices", &Document::devices, ReadDevice);
  visit("probes", &Document::probes, ReadProbe);
  visit("engines", &Document::engines, ReadEngine);
  visit("module_groups", &Document::module_groups, ReadModuleGroup);
  visit("derivations", &Document::derivations, ReadDerivation);
  visit("constraints", &Document::constraints, ReadConstraint);
}

// What `read` makes of the members that pack_knowledge.cc lists under kLater. Those of a packed entry are read on first
// use, and those of any other now, so that their faults are found.
template <typename Part>
Lazy<Part> Later(const Json& entry, PatternReader& patterns, Part (*read)(const Json&, PatternReader&)) {
  if (patterns.checks()) return Lazy<Part>(read(entry, patterns));
  const PackedKnowledge* packed = patterns.packed();
  return Lazy<Part>([packed, read, members = packed->later[entry["later"].Integer()]] {
    PatternReader reader(*packed);
    std::optional<Part> part;
    ReadPackedJson((*packed)[members], [&](const Json& json) { part.emplace(read(json, reader)); });
    return *std::move(part);
  });
}

}  // namespace inferdiag::core
