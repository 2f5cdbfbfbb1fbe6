// Each short cut of the scan, against the plain way to the same answer.

#include <absl/strings/ascii.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "base/hash_table.h"
#include "base/pattern_list.h"
#include "base/vector_scan.h"
#include "catalog/catalog_builder.h"
#include "diagnosis/scanner.h"

namespace inferdiag::core {
namespace {

class Dice {
 public:
  size_t Below(size_t bound) { return engine_() % bound; }

  std::string Text(size_t size, std::string_view alphabet) {
    std::string text(size, '\0');
    for (char& byte : text) byte = alphabet[Below(alphabet.size())];
    return text;
  }

  std::string WithOtherDigits(std::string text) {
    for (char& byte : text) {
      if (absl::ascii_isdigit(byte) && Below(3) == 0) byte = static_cast<char>('0' + Below(10));
    }
    return text;
  }

 private:
  std::mt19937 engine_{1};  // NOLINT(cert-msc*): a failure must come again.
};

std::string ExportOf(std::string_view log, const std::shared_ptr<Forms>& forms) {
  Scanner scanner(BuiltInCatalog(), forms);
  scanner.Feed("log", log);
  return scanner.Export();
}

// An export has all that a scan has learnt. The fast scans share their forms, so that each meets what the others left.
TEST(FastScan, LearnsWhatAPlainScanDoes) {
#ifdef INFERDIAG_SLOWED
  constexpr size_t kOneIn = 20;
#else
  constexpr size_t kOneIn = 1;
#endif
  const auto fast = std::make_shared<Forms>();
  const auto plain = std::make_shared<Forms>(Forms::Mode::kPlain);
  Dice dice;
  size_t compared = 0;
  for (const Rule* rule : BuiltInCatalog()->rules().All()) {
    if (rule->matches.empty() || dice.Below(kOneIn) != 0) continue;
    const std::string example = rule->matches[dice.Below(rule->matches.size())].log + "\n";
    // Texts of one form, since a pattern may tell 137 from 138; and a long line, which is searched only in parts.
    std::string log = dice.WithOtherDigits(example);
    log.append(dice.WithOtherDigits(example)).append(example).append(dice.WithOtherDigits(example));
    log.append(dice.Text(450, "abc  =,1")).append(" ").append(example);
    ASSERT_EQ(ExportOf(log, fast), ExportOf(log, plain)) << log;
    ++compared;
  }
  EXPECT_GT(compared, 500 / kOneIn);
}

class VectorScan : public testing::TestWithParam<Lanes> {
 protected:
  static constexpr size_t kSizes = 140;  // Past several of the widest blocks.
  Dice dice_;
};
INSTANTIATE_TEST_SUITE_P(Each, VectorScan, testing::Values(Lanes::kBaseline, Lanes::kWidest));

TEST_P(VectorScan, WritesTheForm) {
  for (size_t size = 0; size < kSizes; ++size) {
    const std::string text = dice_.Text(size, "/059:@AMZ[`az\xB0\xC1");
    std::string wanted = text;
    std::ranges::replace_if(wanted, absl::ascii_isdigit, '0');
    std::string form(size, '?');
    WriteForm(text, form.data(), Case::kKept, GetParam());
    EXPECT_EQ(form, wanted);
    WriteForm(text, form.data(), Case::kLower, GetParam());
    EXPECT_EQ(form, absl::AsciiStrToLower(wanted));
  }
}

TEST_P(VectorScan, FindsALiteralOnlyInsideTheText) {
  for (size_t trial = 0; trial < 20 * kSizes; ++trial) {
    const std::string bytes = dice_.Text(trial % kSizes + kOverreadBytes, "ab\xE6");
    const std::string_view text(bytes.data(), trial % kSizes);
    const std::string literal = dice_.Text(1 + dice_.Below(6), "ab\xE6");
    EXPECT_EQ(Holds(text, literal, GetParam()), text.find(literal) != std::string::npos) << text << " " << literal;
  }
}

TEST_P(VectorScan, FindsEachWindowOfTheFilter) {
  constexpr uint32_t kFilter = 0x12345678;
  constexpr unsigned kShift = 27;
  for (size_t size = 0; size < kSizes; ++size) {
    const std::string text = dice_.Text(size, "abcXYZ 0\xE6");
    std::vector<uint32_t> wanted;
    for (uint32_t at = 0; at + kWindowBytes <= size; ++at) {
      if (((kFilter >> (HashOfWindow(&text[at]) >> kShift)) & 1U) != 0) wanted.push_back(at);
    }
    std::vector<uint32_t> found;
    FindWindows(text, {&kFilter, 1}, kShift, found, GetParam());
    std::ranges::sort(found);
    EXPECT_EQ(found, wanted);
  }
}

// The first pattern needs a state for each of the 2^21 endings that a text can have.
TEST(PatternList, HidesNoMatchWhenItsAutomatonRunsOutOfMemory) {
  const std::vector<Pattern> patterns = {Pattern("[ab]*a[ab]{20}$"), Pattern("[ab]*bb$")};
  for (const int64_t memory : {100, 20'000, 4'000'000}) {
    const PatternList list(patterns, memory);
    Dice dice;
    for (int trial = 0; trial < 1200; ++trial) {
      const std::string text = dice.Text(100, "ab");
      const std::vector<int> candidates = list.CandidatesFor(text);
      ASSERT_TRUE(text[text.size() - 21] != 'a' || std::ranges::count(candidates, 0) == 1) << memory;
      ASSERT_TRUE(!text.ends_with("bb") || std::ranges::count(candidates, 1) == 1) << memory;
    }
  }
}

TEST(HashOfForm, IgnoresDigitsAndNothingElse) {
  Dice dice;
  for (size_t size = 1; size < 70; ++size) {
    const std::string text = dice.Text(size, "a:/ 0189");
    EXPECT_EQ(HashOfForm(text, 1), HashOfForm(dice.WithOtherDigits(text), 1));
    for (size_t at = 0; at < size; ++at) {
      EXPECT_NE(HashOfForm(text, 1), HashOfForm(std::string(text).replace(at, 1, ";"), 1));
    }
  }
}

TEST(HashTable, HoldsWhatAMapDoes) {
  HashTable<size_t> table;
  std::map<uint64_t, size_t> map;
  Dice dice;
  for (size_t step = 0; step < 3000; ++step) {
    const uint64_t key = dice.Below(1000) * 64;  // So that they collide.
    const size_t* found = table.Find(key);
    ASSERT_EQ(found != nullptr, map.contains(key));
    ASSERT_TRUE(found == nullptr || *found == map[key]);
    table.Set(key, map[key] = step);
  }
  EXPECT_EQ(table.size(), map.size());
}

}  // namespace
}  // namespace inferdiag::core
