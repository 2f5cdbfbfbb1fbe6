#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <string>

#include "expr/fact_name.h"
#include "expr/value.h"

namespace inferdiag::core {

// An expression over named facts, such as the "if" of a constraint. docs/constraints.md describes the language.
//
//   engine == 'vllm' and heads % (flag.tensor_parallel_size ?? 1) != 0
//
// A fact may have no value, for one of two reasons. It is *absent* if nothing sets it, and *hidden* if it may be set
// to something that we cannot see. With 40 heads, the formula above gives:
//
//   vllm serve m -tp 3      the flag is 3                                  true
//   vllm serve m            the flag is absent, so ?? supplies 1           false
//   vllm serve m -tp $TP    the flag is hidden, so the default is unsafe   hidden
//
// An operator with an absent or hidden operand has no value either, except that `false and x` is false and `true or x`
// is true. A constraint is reported only if its formula is true, so a missing fact never causes a false alarm.
//
// A Formula is immutable. Copies are cheap, and threads may share one.
class Formula {
 public:
  // Looks up a fact. The reference must stay valid until the evaluation ends.
  using Facts = absl::FunctionRef<const Value&(const FactName&)>;

  // With `validate`, a syntax error throws std::invalid_argument. The build has already validated the built-in
  // formulas, so they skip this and are parsed on first use.
  Formula(std::string source, bool validate);

  Value Evaluate(Facts facts) const;
  // Whether the result is true. This looks up fewer facts than Evaluate(), which has to tell false from absent.
  bool Holds(Facts facts) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace inferdiag::core
