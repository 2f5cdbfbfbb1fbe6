#include "expr/formula.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

#include "base/lazy.h"
#include "expr/expr.h"

namespace inferdiag::core {
namespace {

// Whether `or` or the `?` of a choice starts at `at`. A name such as `order` also passes, which does no harm.
bool BindsLooserThanAnd(std::string_view source, size_t at) {
  const char before = at > 0 ? source[at - 1] : ' ';
  const char after = at + 1 < source.size() ? source[at + 1] : ' ';
  if (source[at] == '?') return before != '?' && after != '?';
  return after == 'r' && !absl::ascii_isalnum(before) && before != '_';
}

using Parts = absl::InlinedVector<std::string_view, 8>;

// Splits at each outermost " and ". If the outermost operator is not `and`, the whole formula is one clause.
Parts SplitAtAnd(std::string_view source) {
  constexpr std::string_view kAnd = " and ";
  Parts parts;
  size_t begin = 0;
  size_t depth = 0;
  for (size_t at = 0; at < source.size(); ++at) {
    switch (source[at]) {
      case '\'':
        at = std::min(source.find('\'', at + 1), source.size() - 1);
        break;
      case '(':
        ++depth;
        break;
      case ')':
        --depth;
        break;
      case ' ':
        if (depth > 0 || !source.substr(at).starts_with(kAnd)) break;
        parts.push_back(source.substr(begin, at - begin));
        begin = at + kAnd.size();
        break;
      case 'o':
      case '?':
        if (depth == 0 && BindsLooserThanAnd(source, at)) return {source};
        break;
      default:
        break;
    }
  }
  parts.push_back(source.substr(begin));
  return parts;
}

}  // namespace

struct Formula::State {
  // Most formulas are a chain like `engine == 'sglang' and ... and ...`, whose first or second clause is false. So a
  // clause is parsed only when the evaluation reaches it. This saves about a tenth of the work of a cold preflight.
  struct Clause {
    std::string_view source;
    Once<Expr> parsed;

    const Expr& expr() const {
      return parsed.Get([this] { return ParseFormula(source, false); });
    }
  };

  std::string source;
  Once<std::vector<Clause>> split;

  const std::vector<Clause>& clauses() const {
    return split.Get([this] {
      const Parts parts = SplitAtAnd(source);
      std::vector<Clause> result(parts.size());
      for (size_t at = 0; at < parts.size(); ++at) result[at].source = parts[at];
      return result;
    });
  }
};

Formula::Formula(std::string source, bool validate) : state_(std::make_shared<State>()) {
  if (validate) ParseFormula(source, true);
  state_->source = std::move(source);
}

Value Formula::Evaluate(Facts facts) const {
  const std::vector<State::Clause>& clauses = state_->clauses();
  if (clauses.size() == 1) return core::Evaluate(clauses.front().expr(), facts);
  return ValueOf(
      CombineConditions(clauses, Truth::kFalse, [&](const auto& it) { return EvaluateCondition(it.expr(), facts); }));
}

bool Formula::Holds(Facts facts) const {
  return std::ranges::all_of(state_->clauses(), [&](const auto& it) { return IsTrue(it.expr(), facts); });
}

}  // namespace inferdiag::core
