#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "expr/value.h"
#include "result/report.h"

namespace inferdiag::core {

struct GivenFact {
  Value value;
  std::optional<Evidence> evidence;  // The place in a launch or a log that states the fact.
};

// The facts that were read from the launch, the devices, the model or a log. An Evaluator derives all others from
// these. docs/constraints.md lists their names.
struct GivenFacts {
  NameMap<GivenFact> facts;
  // If true, a flag or an environment variable that is not in `facts` counts as hidden rather than absent.
  bool flags_hidden = false;
  bool variables_hidden = false;
  // The launch has unknown extra arguments, such as $EXTRA_ARGS. They may override any flag, so no check is certain.
  bool open_ended = false;

  // These replace an earlier value. Set() ignores empty text, and SetNumber() ignores an empty optional.
  void Set(const std::string& name, std::string text) {
    if (!text.empty()) facts[name] = {Value(std::move(text))};
  }
  void SetNumber(const std::string& name, std::optional<int64_t> number) {
    if (number) facts[name] = {Value(static_cast<double>(*number))};
  }
  void SetTruth(const std::string& name, bool truth) { facts[name] = {Value(truth)}; }
  void SetList(const std::string& name, const std::vector<std::string>& items) {
    facts[name] = {Value(Join(items, ","))};
  }

  // Keeps an earlier value.
  void SetIfAbsent(std::string name, Value value) { facts.emplace(std::move(name), GivenFact{std::move(value)}); }
};

}  // namespace inferdiag::core
