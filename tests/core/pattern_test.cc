#include "match/pattern.h"

#include <gmock/gmock.h>

#include "catalog/catalog_builder.h"
#include "match/pattern_analysis.h"
#include "match/prefilter.h"

namespace inferdiag::core {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

std::vector<std::string> LiteralsOf(std::string_view source) {
  const std::string literals = RequiredLiterals(source);
  const std::vector<std::string_view> parts = Split(literals, kLiteralEnd);
  return {parts.begin(), parts.end() - 1};
}

TEST(RequiredLiterals, AreTheLongestThatEveryMatchNeeds) {
  EXPECT_THAT(LiteralsOf(R"(need \d+ tokens, cache holds \d+)"), ElementsAre(" tokens, cache holds "));
  EXPECT_THAT(LiteralsOf("(?:CUDA|HIP) error"), UnorderedElementsAre("cuda error", "hip error"));
  EXPECT_THAT(LiteralsOf("显存不足"), ElementsAre("显存不足"));
}

TEST(RequiredLiterals, RunOnIntoANamedGroup) {
  EXPECT_THAT(LiteralsOf(R"(kit(?P<version>2\.0(?:\.\d+)?))"), ElementsAre("kit2.0"));
}

std::vector<std::string> InClause(std::string_view clause) {
  std::vector<std::string> literals;
  while (clause.size() > 1) literals.emplace_back(TakeLiteral(clause));
  return literals;
}

TEST(DigitContexts, AreTheLiteralsRoundEachDigitThatIsToldApart) {
  EXPECT_THAT(InClause(DigitContextsOf(R"(\| 200 \|.*POST /v1/)")), ElementsAre("| 000 |", "post /v0/"));
  EXPECT_THAT(InClause(DigitContextsOf(R"((?i:Running): [1-9]x?)")), ElementsAre(": 0"));
  EXPECT_THAT(InClause(DigitContextsOf(R"((?P<v1>\d{2,3}) [0-9a-f]+\x1b)")), IsEmpty());
}

TEST(DigitContexts, AreAnyDigitWhereThereIsNoTelling) {
  for (const char* source : {"code 1+", "code [a-f1]", "code [^0]", "code [1-]", R"(code \x31)", R"(\Qcode 1\E)"}) {
    EXPECT_THAT(InClause(DigitContextsOf(source)), ElementsAre("0")) << source;
  }
}

TEST(Phrases, AreFoundOnlyInAPatternThatIsNothingElse) {
  EXPECT_THAT(InClause(PhrasesOf(R"(No GPU 0\.|a\|b|显存)")), ElementsAre("No GPU 0.", "a|b", "显存"));
  for (const char* source : {"^out", "out.", "outs?", "(?i)out", "[1]", R"(out\b)", R"(out\x41)", "out|", "ou{2}t"}) {
    EXPECT_EQ(PhrasesOf(source), "") << source;
  }
}

TEST(RequiredLiterals, AreNoneIfAMatchCanDoWithout) {
  EXPECT_THAT(LiteralsOf(R"(E[A-Z]\d+)"), IsEmpty());
  EXPECT_THAT(LiteralsOf(R"(out of memory|\d+)"), IsEmpty());
}

TEST(Prefilter, HidesNoMatchOfABuiltInRule) {
  const RuleSet& rules = BuiltInCatalog()->rules();
  Forms forms;
  size_t matches = 0;
  for (const Rule* one : rules.All()) {
    const Rule& rule = *one;
    for (const Example& example : rule.matches) {
      for (const std::string_view line : Split(example.log, '\n')) {
        const auto occurs = [&](const Pattern& pattern) { return pattern.OccursIn(line); };
        if (std::ranges::none_of(rule.patterns, occurs)) continue;
        ++matches;
        EXPECT_EQ(std::ranges::count(rules.HitsIn({.lines = {{1, std::string(line)}}}, forms.Of(line), forms), &rule,
                                     &Hit::rule),
                  1)
            << line;
      }
    }
  }
  EXPECT_GT(matches, 300);
}

TEST(MaskNumbers, IgnoresNumbersAndIdsButNotWords) {
  EXPECT_EQ(MaskNumbers("rank3 at 0x7f00: req-9fe2ab01c3"), MaskNumbers("rank12 at 0xbeef: req-abcdef0123"));
  EXPECT_NE(MaskNumbers("no key 'gate'"), MaskNumbers("no key 'down'"));
}

}  // namespace
}  // namespace inferdiag::core
