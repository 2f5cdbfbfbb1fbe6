#include <random>
#include <thread>

#include "support.h"

namespace inferdiag::test {
namespace {

const std::string kScannedLog = "启动时报错如下\r\nvllm serve org/模型 -tp 2\r\n" + kStart +
                                "Load: 5%|# | 1/9 [00:01<00:09]\r\x1b[31m" +
                                Traceback("OSError: toy-cause 显存", "(Worker_TP1 pid=7) ") + "toy-wrapper";

TEST(Scanner, GivesOneResultWhereverTheChunksEnd) {
  const std::string whole = Diagnose(kScannedLog, Language::kEnglish, Toys()).ToJson();
  ASSERT_THAT(whole, HasSubstr("toy-cause 显存"));
  for (size_t cut = 0; cut <= kScannedLog.size(); ++cut) {
    ASSERT_EQ(Scanner(Toys()).Feed(kScannedLog.substr(0, cut)).Feed(kScannedLog.substr(cut)).Finish().ToJson(), whole)
        << cut;
  }
}

TEST(Scanner, IsNotDisturbedBySnapshots) {
  Scanner scanner(Toys());
  EXPECT_EQ(scanner.Snapshot().status(), "inconclusive");
  std::string last;
  for (const char byte : kScannedLog) last = scanner.Feed({&byte, 1}).Snapshot().ToJson();
  EXPECT_EQ(last, Diagnose(kScannedLog, Language::kEnglish, Toys()).ToJson());
  EXPECT_EQ(scanner.Finish().ToJson(), last);
}

TEST(Scanner, DiagnosesSourcesAsOneIncident) {
  Scanner scanner(Toys());
  scanner.Feed(kStart + "ERROR 01-02 03:04:09 [a.py:1] toy-ot", "head.log");
  scanner.Feed("2025-01-02 03:04:05,678 [ERROR] b.py:1 - toy-cause\n", "worker.log").EndSource("worker.log");
  const Json report = Json::parse(scanner.Feed("her\n", "head.log").Finish().ToJson());
  EXPECT_EQ(report["root_cause"]["evidence"][0]["file"], "worker.log");
  EXPECT_EQ(report["fact_sources"]["engine_version"]["file"], "head.log");
  EXPECT_THAT(Briefs(report["other_failures"]), ElementsAre("toy-other:2"));
}

TEST(Scanner, KeepsAnOldFilesFailureApart) {
  Scanner scanner(Toys());
  scanner.Feed("[2024-12-20 03:00:00] toy-cause\n", "old.log").Feed("[2025-01-02 03:00:00] toy-wrapper\n", "new.log");
  const Report report = scanner.Finish();
  EXPECT_EQ(report.status(), "symptoms_only");
  EXPECT_EQ(report.other_failures().at(0).id(), "toy-cause");
}

TEST(Scanner, IgnoresNotesThatLieBesideALog) {
  EXPECT_EQ(Scanner(Toys()).Feed(kReady, "a.log").Feed("I once had toy-cause here.\n", "notes.md").Finish().status(),
            "no_failure");
}

TEST(Scanner, KeepsItsStateAfterAMissingFile) {
  Scanner scanner(Toys());
  scanner.Feed(kScannedLog);
  EXPECT_EQ(Refusal(INFERDIAG_IO_ERROR, [&] { scanner.FeedPath("/no/such.log"); }),
            "/no/such.log: No such file or directory");
  EXPECT_EQ(scanner.Finish().status(), "diagnosed");
  EXPECT_THAT(Refusal(INFERDIAG_INVALID_ARGUMENT, [&] { scanner.Feed("more"); }), HasSubstr("has finished"));
}

TEST(Scanner, SharesACatalogBetweenThreads) {
  const Catalog fresh = CatalogOf({RuleOf("toy-cause")});
  std::vector<std::string> ids(8);
  std::vector<std::thread> threads;
  threads.reserve(ids.size());
  for (std::string& id : ids) {
    threads.emplace_back([&] { id = Diagnose(kScannedLog, Language::kEnglish, fresh).root_cause()->id(); });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(ids, testing::Each("toy-cause"));
}

TEST(Scanner, GivesAValidReportOnAnyMangledLog) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string log = kScannedLog;
    for (int change = 0; change < 12; ++change) {
      log.insert(random() % log.size(), kScannedLog.substr(random() % kScannedLog.size(), random() % 40));
      log[random() % log.size()] = static_cast<char>(random());
    }
    const Report report = Diagnose(log, Language::kEnglish, Toys());
    ASSERT_EQ(Report::FromJson(report.ToJson()).Render(), report.Render()) << round;
  }
}

TEST(Parser, GivesTheSameRecordsWhereverTheChunksEnd) {
  Parser whole;
  std::string expected = whole.Feed(kScannedLog);
  expected += whole.Finish();
  ASSERT_THAT(expected, HasSubstr(R"("process":"Worker_TP1 pid=7","pid":7,"rank":1)"));
  Parser parser;
  std::string records;
  for (const char byte : kScannedLog) records += parser.Feed({&byte, 1});
  EXPECT_EQ(records + parser.Finish(), expected);
}

}  // namespace
}  // namespace inferdiag::test
