#include "expr/value_pattern.h"

#include <gtest/gtest.h>

#include <random>

namespace inferdiag::core {
namespace {

std::string Drawn(const std::vector<std::string_view>& pieces, size_t most, std::mt19937& random) {
  std::string text;
  for (size_t left = random() % (most + 1); left > 0; --left) text += pieces[random() % pieces.size()];
  return text;
}

TEST(ValuePattern, MatchesAWholeValueInAnyCase) {
  const ValuePattern pattern("gptq|.*Marlin|fp8.*|w\\d+a\\d+");
  for (const std::string_view text : {"GPTQ", "awq_marlin", "fp8", "FP8_e4m3", "w8a8"})
    EXPECT_TRUE(pattern.MatchesAllOf(text)) << text;
  for (const std::string_view text : {"", "gptq2", "marlin_24", "xfp8", "fp8\n", "w8"})
    EXPECT_FALSE(pattern.MatchesAllOf(text)) << text;
}

TEST(ValuePattern, AgreesWithRe2) {
  const std::vector<std::string_view> syntax = {
      "a",   "B",   "ab", "|", "|",    ".*",    ".*", ".", "?",   "*",   "+",    "{0}",    "(",      ")",
      "\\|", "\\(", "[",  "]", "[|(]", "(?-i)", "-",  "^", "\\Q", "\\E", "(?s)", "(?i-i)", "(?s-i)", "[[:alpha:]|]",
      "$"};
  const std::vector<std::string_view> letters = {"a", "A", "b", "B", "-", "|", "(", "\n"};
  std::mt19937 random(7);  // NOLINT(cert-msc51-cpp)
  size_t matched = 0;
  for (int round = 0; round < 20'000; ++round) {
    const ValuePattern pattern(Drawn(syntax, 6, random));
    if (!pattern.regex().SyntaxError().empty()) continue;
    for (int trial = 0; trial < 20; ++trial) {
      const std::string text = Drawn(letters, 3, random);
      ASSERT_EQ(pattern.MatchesAllOf(text), pattern.regex().MatchesAllOf(text))
          << pattern.regex().source() << " on " << text;
      matched += pattern.MatchesAllOf(text) ? 1 : 0;
    }
  }
  EXPECT_GT(matched, 1000);
}

}  // namespace
}  // namespace inferdiag::core
