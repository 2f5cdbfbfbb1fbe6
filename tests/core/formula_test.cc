#include "expr/formula.h"

#include <gmock/gmock.h>

#include <stdexcept>

#include "base/text.h"

namespace inferdiag::core {
namespace {

std::string Of(std::string_view source) {
  const NameMap<std::string> texts = {{"heads", "40"},        {"share", "0.85"},
                                      {"other_share", "0.9"}, {"engine_version", "0.10.1"},
                                      {"flag.eager", "true"}, {"paths", "/dev/a0, /dev/a12,/dev/b"}};
  NameMap<Value> values = {{"hidden", Value::Hidden()}};
  for (const auto& [name, text] : texts) values.emplace(name, Value(text));
  const auto facts = [&](const FactName& fact) -> const Value& { return values[std::string(fact.text())]; };
  const Formula formula(std::string(source), true);
  const Value value = formula.Evaluate(facts);
  EXPECT_EQ(formula.Holds(facts), value.Truth() == true) << source;
  return value.Text().value_or(value.hidden() ? "hidden" : "none");
}

std::string FaultIn(const std::string& source) try {
  return "none in " + Of(source);
} catch (const std::invalid_argument& fault) {
  return fault.what();
}

TEST(Formula, ComputesByPrecedence) {
  EXPECT_EQ(Of("2 + 3 * 4 - -1"), "15");
  EXPECT_EQ(Of("heads // 3 + heads % 3"), "14");
  EXPECT_EQ(Of("10 - 4 - 3"), "3");
  EXPECT_EQ(Of("1.5 * GiB"), "1610612736");
  EXPECT_EQ(Of("not heads < 8 and flag.eager"), "true");
  EXPECT_EQ(Of("heads < 8 ? 'few' : heads < 64 ? 'some' : 'many'"), "some");
  EXPECT_EQ(Of("missing ?? 1 + 1 == 2"), "true");
  EXPECT_EQ(Of("divisor(gcd(heads, 16), 6)"), "4");
  EXPECT_EQ(Of("max(1, heads, 3) + min(9, 8, 7, 8)"), "47");
  EXPECT_EQ(Of("heads / 0"), "none");
  EXPECT_EQ(Of("false and true or(true)"), "true");
  EXPECT_EQ(Of("false and true ? 1 : 2"), "2");
  EXPECT_EQ(Of("'a and (' == 'a and (' and not (true and false) and heads"), "true");
}

TEST(Formula, OrdersVersionsAsVersionsAndNumbersAsNumbers) {
  EXPECT_EQ(Of("engine_version > '0.9.2'"), "true");
  EXPECT_EQ(Of("share < other_share"), "true");
  EXPECT_EQ(Of("'2.1' == '2.10'"), "false");
  EXPECT_EQ(Of("heads in (32, 40)"), "true");
}

TEST(Formula, NeverHoldsForWantOfAFact) {
  EXPECT_EQ(Of("missing != 'float16'"), "none");
  EXPECT_EQ(Of("not missing"), "none");
  EXPECT_EQ(Of("missing and true"), "none");
  EXPECT_EQ(Of("missing and false"), "false");
  EXPECT_EQ(Of("missing or true"), "true");
  EXPECT_EQ(Of("missing ? 1 : 2"), "none");
  EXPECT_EQ(Of("known(missing)"), "false");
}

TEST(Formula, GivesAHiddenValueNoDefault) {
  EXPECT_EQ(Of("hidden ?? 1"), "hidden");
  EXPECT_EQ(Of("(missing + hidden) ?? 1"), "hidden");
  EXPECT_EQ(Of("not known(hidden)"), "hidden");
  EXPECT_EQ(Of("max(missing, 1, hidden)"), "hidden");
  EXPECT_EQ(Of("heads in (40, missing, hidden)"), "hidden");
  EXPECT_EQ(Of("hidden and false"), "false");
  EXPECT_EQ(Of("missing and hidden and true"), "hidden");
}

TEST(Formula, ReadsListsAndText) {
  EXPECT_EQ(Of(R"(select(paths, '/dev/a(?P<n>\d+)'))"), "0,12");
  EXPECT_EQ(Of(R"(largest(select(paths, '/dev/a(?P<n>\d+)')) + count(paths))"), "15");
  EXPECT_EQ(Of("prefixes('eth,ib', 'eth0,lo') + common('lo,eth', 'eth0,lo')"), "2");
  EXPECT_EQ(Of("distinct('1,1,2') + sum('')"), "2");
  EXPECT_EQ(Of(R"(capture('Acme-32B', '(?P<size>\d+)b'))"), "32");
  EXPECT_EQ(Of("'FP8_e4m3' ~ 'fp8.*' and not 'xfp8' ~ 'fp8'"), "true");
}

TEST(Formula, SaysWhereItsFaultIs) {
  using testing::HasSubstr;
  EXPECT_EQ(FaultIn("heads +"), "expected a value at the end");
  EXPECT_EQ(FaultIn("heads - and -1"), R"(expected a value at "and -1")");
  EXPECT_EQ(FaultIn("heads = 4"), R"(expected an operator at "= 4")");
  EXPECT_THAT(FaultIn("engine_version < 0.9.1"), HasSubstr("a version in quotes"));
  EXPECT_THAT(FaultIn("min(1)"), HasSubstr(R"(no function "min" takes 1 values)"));
  EXPECT_THAT(FaultIn("heads ~ '('"), HasSubstr("missing )"));
  EXPECT_THAT(FaultIn("'open"), HasSubstr("expected a value"));
  EXPECT_THAT(FaultIn(std::string(100'000, '(')), HasSubstr("deeper than the limit"));
}

}  // namespace
}  // namespace inferdiag::core
