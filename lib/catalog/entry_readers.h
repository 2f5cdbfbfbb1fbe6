#pragma once

#include <string>

#include "base/json_reader.h"
#include "base/pattern_reader.h"
#include "catalog/document.h"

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

}  // namespace inferdiag::core
