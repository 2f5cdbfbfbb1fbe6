// Each short cut of the scan, against the plain way to the same answer.

#include <gmock/gmock.h>

#include <array>
#include <map>

#include "base/hash_table.h"
#include "catalog/catalog_builder.h"
#include "diagnosis/scanner.h"
#include "dice.h"
#include "log/parse/record_reader.h"
#include "match/pattern_list.h"

namespace inferdiag::core {
namespace {

#ifdef INFERDIAG_SLOWED
constexpr size_t kOneIn = 20;
#else
constexpr size_t kOneIn = 1;
#endif

// Each chunk is spoilt once it has been fed, so that whatever still points into it shows.
std::string ExportOf(std::string_view log, const std::shared_ptr<Forms>& forms, size_t chunk_size = SIZE_MAX) {
  Scanner scanner(BuiltInCatalog(), forms);
  for (std::string chunk; !log.empty(); log.remove_prefix(chunk.size())) {
    chunk = log.substr(0, chunk_size);
    scanner.Feed("log", chunk);
    chunk.assign(chunk.size(), '?');
  }
  return scanner.Export();
}

// Long stretches of a few messages, in which # is a digit, with anything else between them.
std::string ServingLog(Dice& dice, size_t stretches) {
  static constexpr std::array<std::string_view, 11> kRoutine = {
      "(APIServer pid=7) INFO:     10.0.0.#:5### - \"POST /v1/completions HTTP/1.1\" 200 OK\n",
      "(APIServer pid=7) INFO:     10.0.0.#:5### - \"POST /v1/completions HTTP/1.1\" #00 OK\n",
      "(APIServer pid=7) INFO 03-14 10:##:## [loggers.py:12] Engine 000: Avg prompt throughput: #.# tokens/s\n",
      "\x1B[1;36m(Worker_TP# pid=30)\x1B[0;0m INFO 03-14 10:##:## [runner.py:5] Batch of ## tokens\n",
      "(Worker_TP1 pid=31) WARNING 03-14 10:##:## [runner.py:9] Step ## was slow\r\n",
      "(Worker_TP1 pid=31) step ## is done\n",
      "[2025-03-14 10:##:## TP#] Decode batch. running-req: ##\n",
      "api-#  | [2025-03-14 10:##:##] INFO:     10.0.0.1:4### - \"POST /generate HTTP/1.1\" 200 OK\n",
      "api-#  | INFO:     10.0.0.1:4### - \"GET /health HTTP/1.1\" 200 OK\n",
      "(RayWorkerWrapper pid=9#, ip=10.0.0.#) INFO 03-14 10:##:## [worker.py:3] Step ##\n",
      "[rank#]: [2025-03-14 10:##:##] [INFO] heartbeat\n"};
  static constexpr std::array<std::string_view, 14> kOther = {
      "INFO 03-14 10:00:## [api_server.py:1] vLLM API server version 0.10.#\n",
      "(APIServer pid=7) INFO:     Application startup complete.\n",
      "(APIServer pid=7) INFO:     Shutting down\n",
      "(Worker_TP1 pid=31) Traceback (most recent call last):\n(Worker_TP1 pid=31)   File \"/v/a.py\", line #, in "
      "run\n",
      "(Worker_TP1 pid=31) RuntimeError: CUDA error: an illegal memory access was encountered\n",
      "(APIServer pid=7) ERROR 03-14 10:##:## [serving.py:2] Request # failed\n",
      "(Worker_TP1 pid=31) WARNING 03-14 10:##:## [shm_broadcast.py:4] No available shared memory broadcast block "
      "found in 60 seconds.\n",
      "(APIServer pid=7) INFO 03-14 10:##:## [logger.py:4] Received request a: prompt: 'one\n",
      "(APIServer pid=7) two', params: SamplingParams(n=1)\n",
      "vllm serve acme/model-# \\\n",
      "job # >> File \"/v/b.py\", line 1, in main\n",
      "Loading:  #0%|  | #/9 [00:0#<00:01]\rLoading: 100%|##| 9/9 [00:0#<00:00]\n",
      "2025-03-14T10:00:0#.1Z stdout P the first piece \n",
      "\n"};
  std::string log;
  const auto add = [&](std::string_view text) {
    for (const char byte : text) log += byte == '#' ? static_cast<char>('0' + dice.Below(4)) : byte;
  };
  for (; stretches > 0; --stretches) {
    const std::array<size_t, 3> few = {dice.Below(kRoutine.size()), dice.Below(kRoutine.size()), dice.Below(3)};
    const size_t kinds = 1 + dice.Below(few.size());
    for (size_t lines = dice.Below(90); lines > 0; --lines) add(kRoutine.at(few.at(dice.Below(kinds))));
    for (size_t lines = dice.Below(3); lines > 0; --lines) add(kOther.at(dice.Below(kOther.size())));
  }
  return log;
}

// An export has all that a scan has learnt. The fast scans share their forms, so that each meets what the others left.
TEST(FastScan, LearnsWhatAPlainScanDoes) {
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

TEST(FastScan, LearnsWhatAPlainScanDoesOfAServersLog) {
  const auto fast = std::make_shared<Forms>();
  Dice dice;
  for (size_t trial = 0; trial < 20 / kOneIn; ++trial) {
    const std::string log = ServingLog(dice, 8);
    ExportOf(log, fast);
    ASSERT_EQ(ExportOf(log, fast), ExportOf(log, std::make_shared<Forms>(Forms::Mode::kPlain))) << log;
  }
}

// Chunks of a line or so have no echoes, and lend nothing.
TEST(Echoes, MakeNoDifferenceByBeingLeftOut) {
  const auto forms = std::make_shared<Forms>();
  Dice dice;
  for (size_t trial = 0; trial < 600 / kOneIn; ++trial) {
    const std::string log = ServingLog(dice, 1 + dice.Below(10));
    const std::string wanted = ExportOf(log, forms, 80);
    ASSERT_EQ(ExportOf(log, forms, 2000 + dice.Below(30'000)), wanted) << log;
  }
}

TEST(Echoes, AreLeftOutOnlyForOneWhoIsAtRest) {
  constexpr int kLines = 300;
  std::string log;
  for (int line = 0; line < kLines; ++line)
    log += "[2025-03-14 10:00:00 TP1] Decode batch " + std::to_string(100 + line) + "\n";
  Forms forms;
  const auto records_if = [&](bool at_rest) {
    const auto keep = [] {};
    const auto is_at_rest = [&](const Writer& /*writer*/) { return at_rest; };
    const RecordReader::Terms terms{keep, is_at_rest};
    int count = 0;
    const auto take = [&](const Record& /*record*/) { ++count; };
    RecordReader reader(BuiltInCatalog()->formats(), forms);
    reader.Feed(log, take, &terms);
    reader.Finish(take);
    return count;
  };
  EXPECT_EQ(records_if(false), kLines);
  EXPECT_LT(records_if(true), kLines / 10);
}

// The first pattern needs a state for each of the 2^21 endings that a text can have.
TEST(PatternList, HidesNoMatchWhenItsAutomatonRunsOutOfMemory) {
  const PatternList list({Pattern("[ab]*a[ab]{20}$"), Pattern("[ab]*bb$")});
  Dice dice;
  size_t taken = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const std::string text = dice.Text(400, "ab");
    const PatternList::Glance glance = list.GlanceAt(text);
    if (glance.kind == PatternList::Glance::Kind::kNotTaken) continue;
    ++taken;
    ASSERT_EQ(glance.kind == PatternList::Glance::Kind::kMatch, text[text.size() - 21] == 'a' || text.ends_with("bb"));
  }
  EXPECT_GT(taken, 400);
}

TEST(PatternList, SetsApartWhatItCannotTryAtOnce) {
  EXPECT_THAT(PatternList({Pattern("a(?P<x>b)"), Pattern(".*c"), Pattern("status 7"), Pattern("(?P<x>d)")}).apart(),
              testing::ElementsAre(1, 2));
  // Too large together.
  EXPECT_EQ(PatternList(std::vector(2000, Pattern("(?:a|bc){1000}"))).apart().size(), 2000);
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
