#include <gmock/gmock.h>

#include <array>

#include "catalog/catalog_builder.h"
#include "diagnosis/scanner.h"
#include "dice.h"
#include "log/records/record_reader.h"
#include "naive_scanner.h"

namespace inferdiag::core {
namespace {

#ifdef INFERDIAG_SLOWED
constexpr size_t kOneIn = 20;
#else
constexpr size_t kOneIn = 1;
#endif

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

// Gives each line to the real scan and to the naive one. The real scan keeps its caches from line to line.
class Comparison {
 public:
  explicit Comparison(const Catalog& catalog) : catalog_(catalog), naive_(catalog), parser_(catalog.formats()) {}

  void Compare(std::string_view log) {
    for (const std::string_view line : Split(log, '\n')) {
      const std::optional<ScannedLine> wanted =
          line.find('\r') == std::string_view::npos ? naive_.Scan(line) : std::nullopt;
      // The real scan takes an unknown prefix off a frame.
      if (!wanted || line.empty() || wanted->kind_rule == "frame-after-unknown-prefix") continue;
      ASSERT_EQ(Scan(line), *wanted) << line;
      ++lines_;
    }
  }

  size_t lines() const { return lines_; }

 private:
  ScannedLine Scan(std::string_view line) {
    ScannedLine scanned;
    const auto take = [&](const Record& record) {
      scanned = {Describe(record.process_id()), record.time.str(), std::string(NameOf(record.level)),
                 std::string(record.message), record.kind_rule == nullptr ? "" : record.kind_rule->id};
      for (const uint32_t number : record.matches)
        scanned.patterns.emplace_back(catalog_.formats().patterns()[number].source());
    };
    RecordReader reader(parser_);
    reader.Feed(line, take);
    reader.Finish(take);
    return scanned;
  }

  const Catalog& catalog_;
  NaiveScanner naive_;
  LineParser parser_;
  size_t lines_ = 0;
};

TEST(Scan, AgreesWithTheNaiveScannerOnTheRulesExamples) {
  Comparison comparison(*BuiltInCatalog());
  Dice dice;
  for (const Rule* rule : BuiltInCatalog()->rules().All()) {
    if (rule->matches.empty() || dice.Below(kOneIn) != 0) continue;
    const std::string& example = rule->matches[dice.Below(rule->matches.size())].log;
    // The line with other digits comes first and fills the cache, though a pattern may tell 137 from 138.
    ASSERT_NO_FATAL_FAILURE(comparison.Compare(dice.WithOtherDigits(example)));
    ASSERT_NO_FATAL_FAILURE(comparison.Compare(example));
    // Other numbers on the line must neither hide a number that a pattern asks for, nor pass for it.
    const std::string numbers = " " + dice.Text(300, "0123456789 ");
    if (dice.Below(4) != 0) continue;
    ASSERT_NO_FATAL_FAILURE(comparison.Compare(numbers + dice.WithOtherDigits(example)));
    ASSERT_NO_FATAL_FAILURE(comparison.Compare(numbers + example));
  }
  EXPECT_GT(comparison.lines(), 2500 / kOneIn);
}

TEST(Scan, AgreesWithTheNaiveScannerOnAServersLog) {
  Comparison comparison(*BuiltInCatalog());
  Dice dice;
  comparison.Compare(ServingLog(dice, 60 / kOneIn));
  EXPECT_GT(comparison.lines(), 1000 / kOneIn);
}

TEST(Scan, AgreesWithTheNaiveScannerWhereASitesPrefixAsksForDigits) {
  CatalogBuilder builder;
  builder.AddJson("site.json", R"json({"schema": 1, "prefixes": [
    {"id": "rack", "kind": "transport", "pattern": "(?P<host>rack1\\d): ", "examples": ["rack12: a"]},
    {"id": "job", "kind": "process", "pattern": "job(?P<pid>\\d+) ", "suffix": " try 1$", "examples": ["job1 a"]}]})json");
  const std::shared_ptr<const Catalog> catalog = builder.Build();
  Comparison comparison(*catalog);
  comparison.Compare(
      "rack22: Killed\nrack12: Killed\nrack32: Killed\njob7 Killed try 2\njob7 Killed try 1\njob8 Killed try 3");
  EXPECT_EQ(comparison.lines(), 6);
}

TEST(Scan, PassesOnEveryLineSoThatAStageMayCount) {
  constexpr int kLines = limits::kCacheEntries;  // The caches fill up, and are cleared on the way.
  Dice dice;
  std::string log;
  for (int line = 0; line < kLines; ++line) {
    log += "[2025-03-14 10:00:00 TP1] Decode batch " + (line % 3 == 0 ? "7" : dice.Text(12, "abcdef")) + "\n";
  }
  LineParser parser(BuiltInCatalog()->formats());
  RecordReader reader(parser);
  int64_t count = 0;
  const auto take = [&](const Record& record) {
    count += record.line == count + 1 && record.process_id().rank == 1 ? 1 : 0;
  };
  reader.Feed(log, take);
  reader.Finish(take);
  EXPECT_EQ(count, kLines);
}

TEST(Scan, LeavesOutThePromptsOfProcessesThatPrintAtOnce) {
  Scanner scanner(BuiltInCatalog());
  scanner.Feed("log", R"((A pid=1) INFO 03-14 09:20:01 [l.py:1] Received request 1: prompt: 'line one
(B pid=2) INFO 03-14 09:20:01 [l.py:1] Received request 2: prompt: 'explain this
(C pid=3) INFO 03-14 09:20:01 [l.py:1] Received request 3: prompt: 'and this
(A pid=1) end', params: SamplingParams(n=1)
(B pid=2) RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB
(C pid=3) RuntimeError: CUDA error: an illegal memory access was encountered
(C pid=3) thanks', params: SamplingParams(n=1)
(B pid=2) thanks', params: SamplingParams(n=1)
)");
  EXPECT_EQ(scanner.Snapshot({}).status, Status::kNoFailure);
  scanner.Feed("log", R"((A pid=1) INFO 03-14 09:20:02 [l.py:1] Received request 4: prompt: 'cut
(B pid=2) INFO 03-14 09:20:02 [l.py:1] Received request 5: prompt: 'cut too
(C pid=3) RuntimeError: CUDA error: uncorrectable ECC error encountered
)");
  EXPECT_EQ(scanner.Finish({}).root_cause.value().evidence.front().place.line, 11);
}

// An export holds all that a scan has learned. Each chunk is overwritten once it has been fed, so that a stage that
// still points into it gives another export.
std::string ExportOf(std::string_view log, const std::shared_ptr<LineParser>& parser, size_t chunk_size) {
  Scanner scanner(BuiltInCatalog(), parser);
  for (std::string chunk; !log.empty(); log.remove_prefix(chunk.size())) {
    chunk = log.substr(0, chunk_size);
    scanner.Feed("log", chunk);
    chunk.assign(chunk.size(), '?');
  }
  return scanner.Export();
}

TEST(Scan, DependsNeitherOnTheChunksNorOnWhatTheCachesHold) {
  const auto shared = std::make_shared<LineParser>(BuiltInCatalog()->formats());
  Dice dice;
  for (size_t trial = 0; trial < 200 / kOneIn; ++trial) {
    const std::string log = ServingLog(dice, 1 + dice.Below(10));
    ASSERT_EQ(ExportOf(log, shared, 2000 + dice.Below(30'000)), ExportOf(log, nullptr, 80)) << log;
  }
}

}  // namespace

}  // namespace inferdiag::core
