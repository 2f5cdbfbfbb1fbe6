#include "expr/expr.h"

#include <algorithm>
#include <span>

namespace inferdiag::core {
namespace {

using Kind = Expr::Kind;

Truth TruthOf(bool truth) { return truth ? Truth::kTrue : Truth::kFalse; }

Truth TruthOf(const Value& value) {
  if (value.known()) return TruthOf(value.Truth() == true);
  return value.hidden() ? Truth::kHidden : Truth::kAbsent;
}

// A term's value, with no copy of a constant's or a fact's.
class Operand {
 public:
  Operand(const Expr& term, Formula::Facts facts) : value_(&term.constant) {
    if (term.kind == Kind::kFact) {
      value_ = &facts(*term.fact);
    } else if (term.kind != Kind::kConstant) {
      value_ = &computed_.emplace(Evaluate(term, facts));
    }
  }
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  const Value& operator*() const { return *value_; }
  const Value* operator->() const { return value_; }

 private:
  const Value* value_;
  std::optional<Value> computed_;
};

Value Call(const Expr& call, Formula::Facts facts) {
  const Operand left(call.operands.front(), facts);
  if (left->hidden()) return *left;
  if (call.operands.size() == 1) return left->known() ? call.function->apply(*left, Value(), call) : Value();
  const Operand right(call.operands.back(), facts);
  if (right->hidden()) return *right;
  return left->known() && right->known() ? call.function->apply(*left, *right, call) : Value();
}

Truth Among(const Expr& term, Formula::Facts facts) {
  const Operand sought(term.operands.front(), facts);
  if (sought->hidden()) return Truth::kHidden;
  bool all_known = sought->known();
  bool found = false;
  for (const Expr& operand : std::span(term.operands).subspan(1)) {
    const Operand other(operand, facts);
    if (other->hidden()) return Truth::kHidden;
    all_known = all_known && other->known();
    found = found || (all_known && sought->Equals(*other));
  }
  return all_known ? TruthOf(found) : Truth::kAbsent;
}

}  // namespace

Value ValueOf(Truth truth) {
  if (truth == Truth::kHidden) return Value::Hidden();
  return truth == Truth::kAbsent ? Value() : Value(truth == Truth::kTrue);
}

Value Evaluate(const Expr& term, Formula::Facts facts) {
  switch (term.kind) {
    case Kind::kConstant:
      return term.constant;
    case Kind::kFact:
      return facts(*term.fact);
    case Kind::kCall:
      return Call(term, facts);
    case Kind::kOtherwise: {
      Value first = Evaluate(term.operands[0], facts);
      if (first.absent()) return Evaluate(term.operands[1], facts);
      return first;
    }
    case Kind::kChoice: {
      const Truth truth = Test(term.operands[0], facts);
      return truth >= Truth::kAbsent ? ValueOf(truth) : Evaluate(term.operands[truth == Truth::kTrue ? 1 : 2], facts);
    }
    default:
      return ValueOf(Test(term, facts));
  }
}

Truth Test(const Expr& term, Formula::Facts facts) {
  switch (term.kind) {
    case Kind::kAnd:
    case Kind::kOr:
      return Connect(term.operands, TruthOf(term.kind == Kind::kOr), [&](const Expr& it) { return Test(it, facts); });
    case Kind::kNot: {
      const Truth truth = Test(term.operands.front(), facts);
      return truth >= Truth::kAbsent ? truth : TruthOf(truth == Truth::kFalse);
    }
    case Kind::kKnown: {
      const Truth truth = Test(term.operands.front(), facts);
      return truth == Truth::kHidden ? truth : TruthOf(truth != Truth::kAbsent);
    }
    case Kind::kAmong:
      return Among(term, facts);
    default:
      return TruthOf(*Operand(term, facts));
  }
}

bool Holds(const Expr& term, Formula::Facts facts) {
  if (term.kind != Kind::kAnd && term.kind != Kind::kOr) return Test(term, facts) == Truth::kTrue;
  const auto holds = [&](const Expr& operand) { return Holds(operand, facts); };
  return term.kind == Kind::kAnd ? std::ranges::all_of(term.operands, holds)
                                 : std::ranges::any_of(term.operands, holds);
}

}  // namespace inferdiag::core
