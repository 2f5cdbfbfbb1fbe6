#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <string>

#include "expr/fact_name.h"
#include "expr/value.h"

namespace inferdiag::core {

// An expression over facts; docs/constraints.md has the language. Immutable, and copies share it.
class Formula {
 public:
  // The values must stay in place until the formula has been evaluated.
  using Facts = absl::FunctionRef<const Value&(const FactName&)>;

  // If it `checks`, throws std::invalid_argument, which says where the fault is. Otherwise the source was checked at
  // build time, and is parsed as far as it comes to be used.
  Formula(std::string source, bool checks);

  Value Evaluate(Facts facts) const;
  // Whether it comes to true. This asks for fewer facts, since it need not find out why not.
  bool Holds(Facts facts) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace inferdiag::core
