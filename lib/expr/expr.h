#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/version.h"
#include "expr/formula.h"
#include "expr/value_pattern.h"

// The inside of a formula.
namespace inferdiag::core {

struct Expr;

// An operator or a function that has a value only if its operands have.
struct Function {
  enum class Takes { kOne, kOneAndPattern, kTwo, kTwoOrMore };

  std::string_view name;
  Takes takes;
  // With one operand, `right` is absent. More than two are taken in pairs, from the left.
  Value (*apply)(const Value& left, const Value& right, const Expr& call);
};

struct Expr {
  // kAmong is whether the first operand equals any other.
  enum class Kind { kConstant, kFact, kCall, kOtherwise, kChoice, kAnd, kOr, kNot, kKnown, kAmong };

  Kind kind = Kind::kConstant;
  bool of_versions = false;  // An operand is quoted text, or a fact that is named as a version.
  Value constant;
  std::unique_ptr<const Version> version;  // Of a constant that is compared as one.
  std::optional<FactName> fact;
  const Function* function = nullptr;
  std::unique_ptr<const ValuePattern> pattern;
  std::vector<Expr> operands;
  size_t height = 0;
};

// Null if there is none.
const Function* FunctionNamed(std::string_view name);

Expr ParseFormula(std::string_view source, bool checks);

// What a condition comes to. Of two that settle nothing, the later one here is the result.
enum class Truth { kFalse, kTrue, kAbsent, kHidden };

Value ValueOf(Truth truth);
Value Evaluate(const Expr& term, Formula::Facts facts);
Truth Test(const Expr& term, Formula::Facts facts);
bool Holds(const Expr& term, Formula::Facts facts);

// "and" and "or". `decisive` is the truth of an operand that settles it alone.
template <typename Operand, typename TestOne>
Truth Connect(const std::vector<Operand>& operands, Truth decisive, TestOne test) {
  Truth result = Truth::kFalse;
  for (const Operand& operand : operands) {
    const Truth truth = test(operand);
    if (truth == decisive) return truth;
    result = std::max(result, truth);
  }
  return result;
}

}  // namespace inferdiag::core
