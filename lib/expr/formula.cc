#include "expr/formula.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

#include "base/lazy.h"
#include "expr/expr.h"

namespace inferdiag::core {
namespace {

struct Conjunct {
  std::string_view source;
  Once<Expr> parsed;

  const Expr& term() const {
    return parsed.Get([this] { return ParseFormula(source, false); });
  }
};

// Whether "or", or the "?" of a choice, stands there. A name that starts with "or" only costs the shortcut.
bool IsLooserThanAnd(std::string_view source, size_t at) {
  const char before = at > 0 ? source[at - 1] : ' ';
  const char after = at + 1 < source.size() ? source[at + 1] : ' ';
  if (source[at] == '?') return before != '?' && after != '?';
  return after == 'r' && !absl::ascii_isalnum(before) && before != '_';
}

// The parts between each " and ", if that is what holds the whole together. Otherwise the whole.
std::vector<std::string_view> PartsOf(std::string_view source) {
  constexpr std::string_view kAnd = " and ";
  std::vector<std::string_view> parts;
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
        if (depth == 0 && IsLooserThanAnd(source, at)) return {source};
        break;
      default:
        break;
    }
  }
  parts.push_back(source.substr(begin));
  return parts;
}

std::vector<Conjunct> ConditionsIn(std::string_view source) {
  const std::vector<std::string_view> parts = PartsOf(source);
  std::vector<Conjunct> conditions(parts.size());
  for (size_t at = 0; at < parts.size(); ++at) conditions[at].source = parts[at];
  return conditions;
}

}  // namespace

// Most formulas begin with the engine or the vendor that they are about, so each condition is parsed only when reached.
struct Formula::State {
  std::string source;
  Once<std::vector<Conjunct>> split;

  const std::vector<Conjunct>& conditions() const {
    return split.Get([this] { return ConditionsIn(source); });
  }
};

Formula::Formula(std::string source, bool checks) : state_(std::make_shared<State>()) {
  if (checks) ParseFormula(source, true);
  state_->source = std::move(source);
}

Value Formula::Evaluate(Facts facts) const {
  const std::vector<Conjunct>& conditions = state_->conditions();
  if (conditions.size() == 1) return core::Evaluate(conditions.front().term(), facts);
  return ValueOf(Connect(conditions, Truth::kFalse, [&](const Conjunct& it) { return Test(it.term(), facts); }));
}

bool Formula::Holds(Facts facts) const {
  return std::ranges::all_of(state_->conditions(), [&](const Conjunct& it) { return core::Holds(it.term(), facts); });
}

}  // namespace inferdiag::core
