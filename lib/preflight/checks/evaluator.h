#pragma once

#include <bitset>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "preflight/launch_rules.h"
#include "result/report.h"

namespace inferdiag::core {

// The facts that a question starts from.
struct GivenFacts {
  struct Given {
    Value value;
    std::optional<Evidence> evidence;  // Where a launch or a log states it.
  };

  NameMap<Given> facts;
  // Whether a flag, or a variable, that is not among the facts may be set all the same.
  bool flags_hidden = false;
  bool variables_hidden = false;
  // Flags that cannot be seen may override those that can, so nothing is sure.
  bool open_ended = false;

  // Each replaces what is there. An empty text and an empty optional say nothing.
  void Set(const std::string& name, std::string text);
  void SetNumber(const std::string& name, std::optional<int64_t> number);
  void SetTruth(const std::string& name, bool truth) { facts[name] = {Value(truth)}; }
  void SetList(const std::string& name, const std::vector<std::string>& items);
};

// Works facts out as they are asked for, each once. The givens must outlive it, and not change meanwhile.
class Evaluator {
 public:
  // An `exhaustive` one goes on with a condition that an unknown fact keeps from holding, so Derived() has more to
  // show.
  Evaluator(const LaunchRules& rules, const GivenFacts& givens, bool exhaustive = false);
  // The slots point at members.
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  Value operator[](std::string_view name);
  std::string TextOf(std::string_view name) { return (*this)[name].Text().value_or(""); }
  bool Holds(const Formula& condition);

  // The lines of the launch that the condition's value rests on, nearest first.
  std::vector<Evidence> EvidenceFor(const Formula& condition);
  // The facts that have been asked for, and are known.
  std::vector<std::string> Derived() const;

  const LaunchRules& rules() const { return rules_; }
  const GivenFacts& givens() const { return givens_; }

 private:
  struct Result {
    Value value;
    const Formula* formula = nullptr;
  };

  struct Slot {
    const Value* value = nullptr;  // Null until it is asked for.
    const Formula* formula = nullptr;
  };

  static constexpr size_t kSketches = 4096;

  // A hash that reads only a few of the bytes.
  static size_t SketchOf(std::string_view name);
  const GivenFacts::Given* GivenAs(std::string_view name) const;
  bool IsOutOfSight(std::string_view name) const;
  const Value& ValueOf(const FactName& fact);
  const Value& WorkOut(const FactName& fact);
  Value Evaluate(const Formula& formula);
  Result Derive(std::span<const LaunchRules::Way> ways);

  const LaunchRules& rules_;
  const GivenFacts& givens_;
  bool exhaustive_;
  bool any_given_hidden_ = false;
  bool any_evidence_ = false;
  std::bitset<kSketches> maybe_given_;  // Most facts that are asked for are not.
  Value absent_;
  Value hidden_ = Value::Hidden();
  std::vector<Slot> slots_;
  std::deque<std::pair<std::string_view, Value>> derived_;
  size_t depth_ = 0;
};

}  // namespace inferdiag::core
