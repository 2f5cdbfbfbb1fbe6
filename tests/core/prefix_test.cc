#include <absl/strings/str_format.h>
#include <gmock/gmock.h>

#include "log/printed_time.h"
#include "records.h"

namespace inferdiag::core {
namespace {

using testing::ElementsAre;

// "where|process|rank|level|time|message"
std::string Parsed(std::string_view line) {
  std::string parsed;
  ReadRecords(line, [&](const Record& record) {
    parsed = absl::StrFormat("%s%s|%s|%s|%s|%s|%s", record.process_id().host, record.process_id().container,
                             record.process_id().ProcessLabel(),
                             record.process_id().rank ? std::to_string(*record.process_id().rank) : "",
                             NameOf(record.level), record.time.str(), record.message);
  });
  return parsed;
}

TEST(PrefixParser, TakesOffEachKindOfPrefix) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"\x1b[1;31mboom\x1b[0m", "|||||boom"},
      {"^[[36mboom^[[0m", "|||||boom"},
      {"llm-1  | boom", "llm-1|||||boom"},
      {R"({"log":"boom\n","stream":"stderr","time":"2025-01-02T03:04:05Z"})", "||||2025-01-02T03:04:05Z|boom"},
      {"2025-01-02T03:04:05.6Z stderr F boom", "||||2025-01-02T03:04:05.6Z|boom"},
      {"[pod/llm-0/main] 2025-01-02T03:04:05.6Z boom", "llm-0/main||||2025-01-02T03:04:05.6Z|boom"},
      {"Jan 02 03:04:05 gpu3 serve[81]: boom", "gpu3|serve pid=81|||Jan 02 03:04:05|boom"},
      {" 3: boom", "||3|||boom"},
      {"(Actor pid=7, ip=10.0.0.2) boom [repeated 3x across cluster]", "10.0.0.2|Actor pid=7||||boom"},
      {"(Worker_DP0_TP3 pid=7) ERROR 01-02 03:04:05 [a.py:1] boom",
       "|Worker_DP0_TP3 pid=7|3|error|01-02 03:04:05|boom"},
      {"[rank5]: boom", "||5|||boom"},
      {"[2025-01-02 03:04:05 DP1 TP2] boom", "|DP1 TP2|2||2025-01-02 03:04:05|boom"},
      {"W0102 03:04:05.678901 81 a.cc:1] boom", "|pid=81||warning|0102 03:04:05.678901|boom"},
      {"2025-01-02 03:04:05,678 [ERROR] [pid: 81] a.py-1: boom", "|pid=81||error|2025-01-02 03:04:05,678|boom"},
      {"[2025-01-02 03:04:05.678] [81] [82] [llm] [WARN] [a.cpp:1] : boom",
       "|pid=81||warning|2025-01-02 03:04:05.678|boom"},
      {"[ERROR] HCCL(81,python):2025-01-02-03:04:05.678.901 [a.cc:1]82 boom",
       "|python pid=81||error|2025-01-02-03:04:05.678|boom"},
      {"test\tRun\t2025-01-02T03:04:05.1234567Z ##[error]boom", "|||error|2025-01-02T03:04:05.1234567Z|boom"},
      {"[nightly] boom", "|||||boom"},
      {"‘boom’ “boom”", "|||||'boom' \"boom\""},
      {R"({"asctime": "03:04:05", "levelname": "ERROR", "message": "boom"})", "|||error|03:04:05|boom"},
      {"> > \xC2\xA0"
       "boom\xE2\x80\x8B",
       "|||||boom"},
  };
  for (const auto& [line, expected] : cases) EXPECT_EQ(Parsed(line), expected);
}

TEST(PrefixParser, TakesOffStackedPrefixesAndTrustsTheInnermost) {
  EXPECT_EQ(Parsed("llm-1 | 2025-01-02T00:00:00Z \x1b[36m(EngineCore pid=1)\x1b[0m (RayWorkerWrapper pid=2) [rank4]: "
                   "ERROR 01-02 08:00:00 [a.py:1] boom"),
            "llm-1|RayWorkerWrapper pid=2|4|error|01-02 08:00:00|boom");
}

TEST(PrefixParser, LeavesMessagesThatOnlyLookLikePrefixes) {
  for (const std::string line : {R"({"log": 5})", "[Errno 2] No such file", "(see pid=3 above)", "| a | b |"}) {
    EXPECT_EQ(Parsed(line), "|||||" + line);
  }
}

TEST(PrefixParser, CountsRaysRepeats) {
  int64_t repeats = 0;
  ReadRecords("(A pid=1) boom [repeated 14x across cluster]", [&](const Record& record) { repeats += record.repeats; });
  EXPECT_EQ(repeats, 14);
}

TEST(PrefixParser, FindsWhatFollowsAProgressBar) {
  EXPECT_EQ(Parsed("llm-1 | \rLoad:  10%|#   | 1/10 [00:01<00:09]\rLoad:  20%|##  | 2/10 [00:02<00:08](W pid=2) boom"),
            "llm-1|W pid=2||||boom");
}

TEST(PrefixParser, JoinsThePiecesThatARuntimeCut) {
  std::vector<std::pair<int64_t, std::string>> records;
  ReadRecords("2025-01-02T03:04:05Z stdout P bo\n2025-01-02T03:04:05Z stdout F om\n",
              [&](const Record& record) { records.emplace_back(record.line, record.message); });
  EXPECT_THAT(records, ElementsAre(testing::Pair(1, "boom")));
}

TEST(PrefixParser, LearnsAnUnknownPrefixFromAFrame) {
  EXPECT_EQ(Parsed("<job 7> ~   File \"a.py\", line 1, in f\n<job 7> ~ KeyError: 'x'"), "|||||KeyError: 'x'");
}

TEST(Clock, ComparesTheFormatsOfDifferentLoggers) {
  EXPECT_EQ(SecondsBetween("01-02 03:04:05", "2025-01-02T03:05:07.9Z"), 62);
  EXPECT_EQ(SecondsBetween("0102 03:04:05.25", "2025-01-02-03:04:05.750"), 0.5);
  EXPECT_EQ(SecondsBetween("Feb  1 00:00:00", "131 23:59:00.1"), -60);
  EXPECT_EQ(SecondsBetween("", "01-02 03:04:05"), std::nullopt);
}

}  // namespace
}  // namespace inferdiag::core
