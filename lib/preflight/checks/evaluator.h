#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "preflight/facts/given_facts.h"
#include "preflight/launch_rules.h"

namespace inferdiag::core {

// Computes facts on demand from the given facts and the derivations, and remembers each result.
//
// Take `vllm serve m -tp 3` and a constraint with the condition `heads % tensor_parallel != 0`:
//
//   heads                        is not given, so its derivation is evaluated, say `config.num_attention_heads`
//     config.num_attention_heads   is given: 40
//   tensor_parallel              is not given; say its derivation is `flag.tensor_parallel_size ?? 1`
//     flag.tensor_parallel_size    is given: 3, with the evidence "-tp 3"
//
// Holds() is then true, and EvidenceFor() follows the same path to find "-tp 3".
class Evaluator {
 public:
  // `given` must outlive the evaluator, and must not change while the evaluator is in use.
  // With `exhaustive`, Holds() goes on after an operand without a value, so that --all-facts has more facts to show.
  Evaluator(const LaunchRules& rules, const GivenFacts& given, bool exhaustive = false);
  // The cache points at members.
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  Value operator[](std::string_view name);
  // Empty if the fact has no value.
  std::string TextOf(std::string_view name) { return (*this)[name].Text().value_or(""); }
  bool Holds(const Formula& condition);

  // Up to three places in the launch or the log that the condition depends on, the most direct first.
  std::vector<Evidence> EvidenceFor(const Formula& condition);
  // The facts that have been derived so far and have a value.
  std::vector<std::string> DerivedFactNames() const;

  const LaunchRules& rules() const { return rules_; }
  const GivenFacts& given() const { return given_; }

 private:
  struct CachedFact {
    const Value* value = nullptr;      // Null until the fact is needed.
    const Formula* formula = nullptr;  // The formula that gave a derived fact its value.
  };

  const GivenFact* FindGiven(std::string_view name) const;
  bool IsHidden(std::string_view name) const;
  const Value& Get(const FactName& fact);
  CachedFact Compute(const FactName& fact);
  CachedFact Derive(const FactName& fact);
  std::optional<bool> Applies(const std::optional<Formula>& condition);
  Value Evaluate(const Formula& formula);

  const LaunchRules& rules_;
  const GivenFacts& given_;
  bool exhaustive_;
  bool has_hidden_fact_ = false;
  bool has_evidence_ = false;
  Value absent_;
  Value hidden_ = Value::Hidden();
  std::vector<CachedFact> cache_;  // By FactName::index().
  std::deque<std::pair<std::string_view, Value>> derived_;
  size_t depth_ = 0;
};

}  // namespace inferdiag::core
