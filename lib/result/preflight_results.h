#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/report.h"

// The results of the questions that are asked before a launch. docs/reports.md describes them field by field.
namespace inferdiag::core {

// Gravest last.
enum class Support { kSupported, kFallback, kUnknown, kUnsupported };
constexpr auto NamesOf(Support /*unused*/) { return EnumNames("supported", "fallback", "unknown", "unsupported"); }

struct Compatibility {
  struct Layer {
    std::optional<Support> verdict;  // Nothing if the question does not reach this layer.
    std::string reason;
    std::vector<Finding> findings;
  };

  struct Type {
    std::string name;
    std::optional<bool> native;
    std::string evidence;
    std::vector<std::string> sources;
  };

  struct Reading {
    std::string name;
    std::string vendor;
    std::string architecture;
    std::string family;
    std::vector<std::string> devices;
    std::vector<int64_t> memory_mib;
    std::string evidence;
    std::vector<Type> types;
    std::optional<Support> verdict;
    std::optional<bool> native;
    std::string reason;
    Layer silicon;
    Layer toolkit;
    Layer engine;
    std::vector<std::string> sources;
  };

  std::string knowledge_version;
  Language language = Language::kEnglish;
  std::string device;
  std::optional<Support> verdict;  // Nothing if only the device's table was asked for.
  std::optional<bool> native;
  std::string reason;
  std::vector<Reading> readings;
  std::vector<std::string> near_matches;
  NameMap<Fact> facts;
};

struct FoundDevice {
  int64_t index = 0;
  std::string vendor;
  std::string name;
  std::string architecture;
  std::string uuid;
  std::optional<int64_t> memory_mib;
  std::optional<int64_t> free_mib;
  bool mig = false;
};

struct Inventory {
  std::string knowledge_version;
  Language language = Language::kEnglish;
  std::vector<FoundDevice> devices;
  int64_t hidden = 0;
  std::vector<std::string> problems;  // Tools that are there and gave no answer.
  NameMap<Fact> facts;
};

struct ModelSummary {
  std::string knowledge_version;
  Language language = Language::kEnglish;
  std::string path;
  std::optional<int64_t> parameters;
  std::optional<int64_t> weight_bytes;
  std::optional<int64_t> kv_bytes_per_token;
  std::vector<std::string> missing_shards;
  std::vector<std::string> truncated_shards;
  std::vector<std::string> pointer_shards;
  NameMap<Fact> facts;
};

// Gravest last.
enum class Verdict { kOk, kUnknown, kWarn, kFail };
constexpr auto NamesOf(Verdict /*unused*/) { return EnumNames("ok", "unknown", "warn", "fail"); }

// Of one rank.
struct Memory {
  struct Figure {
    std::string_view name;
    std::string_view fact;
  };
  static constexpr auto kFigures = std::to_array<Figure>({{"device_bytes", "device_bytes"},
                                                          {"budget_bytes", "rank_budget_bytes"},
                                                          {"weight_bytes", "rank_weight_bytes"},
                                                          {"overhead_bytes", "rank_overhead_bytes"},
                                                          {"cache_bytes", "rank_cache_bytes"},
                                                          {"token_bytes", "rank_token_bytes"},
                                                          {"context", "context"},
                                                          {"context_bytes", "rank_context_bytes"},
                                                          {"longest_context", "longest_context"}});

  NameMap<int64_t> figures;  // Those that are known.
  std::vector<std::string> arithmetic;
};

struct Preflight {
  // Of a cluster.
  struct Node {
    std::string name;
    std::string problem;  // Why it could not be inspected.
    std::vector<FoundDevice> devices;
  };
  struct Skipped {
    std::string id;
    std::string reason;
  };

  std::string knowledge_version;
  Language language = Language::kEnglish;
  Verdict verdict = Verdict::kUnknown;
  std::vector<Finding> findings;
  std::vector<Skipped> skipped;
  std::optional<Memory> memory;
  std::vector<Node> nodes;
  std::vector<Difference> differences;
  NameMap<Fact> facts;
  std::string suggested_command;
};

}  // namespace inferdiag::core
