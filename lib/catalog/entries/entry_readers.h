#pragma once

#include <string>

#include "base/json_reader.h"
#include "base/lazy.h"
#include "catalog/entries/pattern_reader.h"
#include "catalog/knowledge_file.h"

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
ConsistencyRule ReadConsistencyRule(const Json& json, PatternReader& patterns);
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
  visit("prefixes", &KnowledgeFile::prefixes, ReadPrefix);
  visit("shapes", &KnowledgeFile::shapes, ReadShape);
  visit("quotes", &KnowledgeFile::quotes, ReadQuote);
  visit("facts", &KnowledgeFile::facts, ReadFactRule);
  visit("settings", &KnowledgeFile::settings, ReadSetting);
  visit("milestones", &KnowledgeFile::milestones, ReadMilestone);
  visit("agreements", &KnowledgeFile::consistency_rules, ReadConsistencyRule);
  visit("rules", &KnowledgeFile::rules, ReadRule);
  visit("remedies", &KnowledgeFile::remedies, ReadRemedy);
  visit("experiments", &KnowledgeFile::experiments, ReadExperiment);
  visit("code_tables", &KnowledgeFile::code_tables, ReadCodeTable);
  visit("data_types", &KnowledgeFile::data_types, ReadDataType);
  visit("vendors", &KnowledgeFile::vendors, ReadVendor);
  visit("architectures", &KnowledgeFile::architectures, ReadArchitecture);
  visit("devices", &KnowledgeFile::devices, ReadDevice);
  visit("probes", &KnowledgeFile::probes, ReadProbe);
  visit("engines", &KnowledgeFile::engines, ReadEngine);
  visit("module_groups", &KnowledgeFile::module_groups, ReadModuleGroup);
  visit("derivations", &KnowledgeFile::derivations, ReadDerivation);
  visit("constraints", &KnowledgeFile::constraints, ReadConstraint);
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
