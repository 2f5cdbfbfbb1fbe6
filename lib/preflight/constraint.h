#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/lazy.h"
#include "expr/formula.h"
#include "preflight/request.h"
#include "rules/rule.h"

// The entries that judge a launch; docs/constraints.md has their fields.
namespace inferdiag::core {

struct Derivation {
  struct Case {
    std::optional<Formula> condition;
    Formula value;
  };

  std::string id;
  std::optional<Formula> condition;
  NameMap<std::vector<Case>> facts;
};

struct Constraint {
  // Gravest first.
  enum class Says { kUnsupported, kDoubtful, kFallback, kNote, kSupported, kSkipped, kArithmetic };
  enum class About { kLaunch, kPlatform, kDtype, kQuantization, kKvCache, kAttention, kVersions };
  enum class Layer { kEngine, kToolkit };

  struct Remedy {
    std::optional<Formula> condition;
    Advice advice;
  };

  // What is needed only once it holds.
  struct Wording {
    Text title;
    Text explanation;
    std::vector<Remedy> fixes;
    std::vector<std::string> sources;
  };

  std::string id;
  std::string rule;  // The id of its findings.
  std::string file;
  Formula condition;
  Says says;
  About about;
  Layer layer;
  Category category;
  std::vector<std::string> explains;
  Lazy<Wording> wording;
  std::vector<Request> matches;
  std::vector<Request> near_misses;
};
constexpr auto NamesOf(Constraint::Says /*unused*/) {
  return EnumNames("unsupported", "doubtful", "fallback", "note", "supported", "skipped", "arithmetic");
}
constexpr auto NamesOf(Constraint::About /*unused*/) {
  return EnumNames("launch", "platform", "dtype", "quantization", "kv_cache", "attention", "versions");
}
constexpr auto NamesOf(Constraint::Layer /*unused*/) { return EnumNames("engine", "toolkit"); }

}  // namespace inferdiag::core
