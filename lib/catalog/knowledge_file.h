#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/entries/pattern_reader.h"
#include "facts/consistency_rule.h"
#include "facts/fact_entries.h"
#include "hardware/device.h"
#include "launch/engine.h"
#include "log/parse/log_formats.h"
#include "preflight/constraint.h"
#include "rules/code_table.h"
#include "rules/rule.h"

namespace inferdiag::core {

inline constexpr int kKnowledgeSchema = 1;

// One knowledge file, read and checked by itself.
struct KnowledgeFile {
  std::string name;
  std::vector<Prefix> prefixes;
  std::vector<Shape> shapes;
  std::vector<Quote> quotes;
  std::vector<FactRule> facts;
  std::vector<Setting> settings;
  std::vector<Milestone> milestones;
  std::vector<ConsistencyRule> consistency_rules;
  std::vector<Rule> rules;
  std::vector<Remedy> remedies;
  std::vector<Experiment> experiments;
  std::vector<CodeTable> code_tables;
  std::vector<DataType> data_types;
  std::vector<Vendor> vendors;
  std::vector<Architecture> architectures;
  std::vector<Device> devices;
  std::vector<Probe> probes;
  std::vector<Engine> engines;
  std::vector<ModuleGroup> module_groups;
  std::vector<Derivation> derivations;
  std::vector<Constraint> constraints;
};

// Throws an error that names the file, the entry and the fault.
KnowledgeFile ReadKnowledgeFile(std::string_view name, std::string_view json, PatternReader& patterns);

// The file itself, or a folder's *.json.
std::vector<std::string> KnowledgeFilesAt(const std::string& path);

}  // namespace inferdiag::core
