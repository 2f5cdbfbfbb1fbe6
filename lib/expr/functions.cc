#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <numeric>
#include <set>

#include "base/version.h"
#include "expr/expr.h"

namespace inferdiag::core {
namespace {

using Takes = Function::Takes;

std::string TextOf(const Value& value) { return value.Text().value_or(""); }
Value Count(size_t count) { return Value(static_cast<double>(count)); }

std::vector<std::string> ItemsOf(const Value& list) {
  const std::string text = TextOf(list);
  std::vector<std::string> items;
  for (const std::string_view item : Split(text, ',')) {
    if (!Trim(item).empty()) items.emplace_back(Trim(item));
  }
  return items;
}

template <double (*kStep)(double, double)>
Value OfNumbers(const Value& left, const Value& right, const Expr& /*call*/) {
  const std::optional<double> first = left.Number();
  const std::optional<double> second = right.Number();
  return first && second ? Value(kStep(*first, *second)) : Value();
}

// From the left.
template <double (*kStep)(double, double)>
Value OfItems(const Value& list) {
  std::optional<double> result;
  for (std::string& item : ItemsOf(list)) {
    const std::optional<double> number = Value(std::move(item)).Number();
    if (!number) return {};
    result = result ? kStep(*result, *number) : number;
  }
  return result ? Value(*result) : Value();
}

template <Value (*kApply)(const Value&)>
Value OfOne(const Value& operand, const Value& /*none*/, const Expr& /*call*/) {
  return kApply(operand);
}

template <Value (*kApply)(const Value&, const ValuePattern&)>
Value WithPattern(const Value& operand, const Value& /*none*/, const Expr& call) {
  return kApply(operand, *call.pattern);
}

double Plus(double left, double right) { return left + right; }
double Minus(double left, double right) { return left - right; }
double Times(double left, double right) { return left * right; }
double Over(double left, double right) { return left / right; }
double WholeOver(double left, double right) { return std::floor(left / right); }
double Remainder(double left, double right) { return std::fmod(left, right); }
double Least(double left, double right) { return std::min(left, right); }
double Most(double left, double right) { return std::max(left, right); }

double CommonDivisor(double left, double right) {
  return static_cast<double>(std::gcd(Value(left).Integer().value_or(1), Value(right).Integer().value_or(1)));
}

double LargestDivisor(double number, double most) {
  constexpr double kLargestTried = 1 << 16;
  for (auto divisor = static_cast<int>(std::clamp(std::min(number, most), 0.0, kLargestTried)); divisor > 0;
       --divisor) {
    if (std::fmod(number, divisor) == 0) return divisor;
  }
  return NAN;
}

std::optional<Version> VersionOf(const Value& value, const Expr& operand) {
  if (operand.version) return *operand.version;
  return value.is_text() ? Version::Parse(value.text()) : Version::Parse(TextOf(value));
}

template <bool (*kHolds)(std::partial_ordering)>
Value Order(const Value& left, const Value& right, const Expr& call) {
  if (!call.of_versions) {
    const std::optional<double> first = left.Number();
    const std::optional<double> second = right.Number();
    if (first && second) return Value(kHolds(*first <=> *second));
    if (!left.is_text() || !right.is_text()) return {};
  }
  const std::optional<Version> earlier = VersionOf(left, call.operands.front());
  const std::optional<Version> later = VersionOf(right, call.operands.back());
  return earlier && later ? Value(kHolds(*earlier <=> *later)) : Value();
}

bool IsLess(std::partial_ordering order) { return std::is_lt(order); }
bool IsAtMost(std::partial_ordering order) { return std::is_lteq(order); }
bool IsMore(std::partial_ordering order) { return std::is_gt(order); }
bool IsAtLeast(std::partial_ordering order) { return std::is_gteq(order); }

Value Floor(const Value& number) { return Value(std::floor(number.Number().value_or(NAN))); }
Value Ceil(const Value& number) { return Value(std::ceil(number.Number().value_or(NAN))); }
Value LowerCase(const Value& text) { return Value(Lower(TextOf(text))); }
Value Matches(const Value& text, const ValuePattern& pattern) { return Value(pattern.MatchesAllOf(TextOf(text))); }

Value Capture(const Value& value, const ValuePattern& pattern) {
  const std::string text = TextOf(value);
  const std::optional<Match> match = pattern.regex().Find(text);
  return match && !match->groups.empty() ? Value(std::string(match->groups.front().text)) : Value();
}

Value Select(const Value& list, const ValuePattern& pattern) {
  std::vector<std::string> selected;
  for (const std::string& item : ItemsOf(list)) {
    if (pattern.MatchesAllOf(item)) selected.push_back(Capture(Value(item), pattern).Text().value_or(item));
  }
  return Value(Join(selected, ","));
}

Value CountItems(const Value& list) { return Count(ItemsOf(list).size()); }

Value Distinct(const Value& list) {
  const std::vector<std::string> items = ItemsOf(list);
  return Count(std::set(items.begin(), items.end()).size());
}

Value First(const Value& list) {
  const std::vector<std::string> items = ItemsOf(list);
  return items.empty() ? Value() : Value(items.front());
}

Value Sum(const Value& list) { return ItemsOf(list).empty() ? Count(0) : OfItems<Plus>(list); }

template <bool kAsPrefix>
Value Shared(const Value& list, const Value& other_list, const Expr& /*call*/) {
  const std::vector<std::string> listed = ItemsOf(other_list);
  const std::set<std::string> others(listed.begin(), listed.end());
  return Count(std::ranges::count_if(ItemsOf(list), [&](const std::string& item) {
    const auto next = others.lower_bound(item);
    return next != others.end() && (kAsPrefix ? next->starts_with(item) : *next == item);
  }));
}

constexpr auto kFunctions = std::to_array<Function>({
    {"<", Takes::kTwo, Order<IsLess>},
    {"<=", Takes::kTwo, Order<IsAtMost>},
    {">", Takes::kTwo, Order<IsMore>},
    {">=", Takes::kTwo, Order<IsAtLeast>},
    {"~", Takes::kOneAndPattern, WithPattern<Matches>},
    {"+", Takes::kTwo, OfNumbers<Plus>},
    {"-", Takes::kTwo, OfNumbers<Minus>},
    {"*", Takes::kTwo, OfNumbers<Times>},
    {"/", Takes::kTwo, OfNumbers<Over>},
    {"//", Takes::kTwo, OfNumbers<WholeOver>},
    {"%", Takes::kTwo, OfNumbers<Remainder>},
    {"min", Takes::kTwoOrMore, OfNumbers<Least>},
    {"max", Takes::kTwoOrMore, OfNumbers<Most>},
    {"gcd", Takes::kTwoOrMore, OfNumbers<CommonDivisor>},
    {"divisor", Takes::kTwo, OfNumbers<LargestDivisor>},
    {"floor", Takes::kOne, OfOne<Floor>},
    {"ceil", Takes::kOne, OfOne<Ceil>},
    {"lower", Takes::kOne, OfOne<LowerCase>},
    {"capture", Takes::kOneAndPattern, WithPattern<Capture>},
    {"select", Takes::kOneAndPattern, WithPattern<Select>},
    {"count", Takes::kOne, OfOne<CountItems>},
    {"distinct", Takes::kOne, OfOne<Distinct>},
    {"first", Takes::kOne, OfOne<First>},
    {"largest", Takes::kOne, OfOne<OfItems<Most>>},
    {"sum", Takes::kOne, OfOne<Sum>},
    {"common", Takes::kTwo, Shared<false>},
    {"prefixes", Takes::kTwo, Shared<true>},
});

}  // namespace

const Function* FunctionNamed(std::string_view name) {
  const auto* found = std::ranges::find(kFunctions, name, &Function::name);
  return found == kFunctions.end() ? nullptr : found;
}

}  // namespace inferdiag::core
