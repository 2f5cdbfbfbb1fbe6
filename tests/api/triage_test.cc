#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "support.h"

namespace inferdiag::test {
namespace {

class TriageOfFiles : public testing::Test {
 protected:
  TriageOfFiles() { std::filesystem::create_directories(folder_); }
  ~TriageOfFiles() override { std::filesystem::remove_all(folder_); }

  std::string Write(const std::string& name, const std::string& log) const {
    std::ofstream(folder_ + name) << log;
    return folder_ + name;
  }

  void WriteFleet() const {
    for (int pod = 0; pod < 60; ++pod) {
      Write(std::to_string(pod), kStart + Traceback("KeyError: '" + std::string(1 + pod % 7, 'x') + "'"));
    }
  }

  const std::string folder_ = testing::TempDir() + "inferdiag-triage-" + std::to_string(getpid()) + "/";
};

TEST_F(TriageOfFiles, GroupsBySizeAndListsTheRest) {
  const std::string rare = Write("a", Traceback("OSError: toy-other"));
  const std::string first = Write("b", kStart + Traceback("OSError: toy-cause", "(W pid=1) "));
  const std::string second = Write("c", Traceback("OSError: toy-cause", "[rank5]: "));
  const std::string healthy = Write("d", kStart + kReady);
  const std::string empty = Write("e", "");

  const Report report = Triage({folder_, second}, {}, Language::kEnglish, Toys());
  EXPECT_EQ(report.kind(), "triage");
  const std::vector<Group> groups = report.groups();
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0].root_cause.id(), "toy-cause");
  EXPECT_EQ(groups[0].root_cause.evidence().at(0).file, first);
  EXPECT_THAT(groups[0].files, ElementsAre(first, second));
  EXPECT_THAT(groups[1].files, ElementsAre(rare));
  EXPECT_THAT(report.no_failure(), ElementsAre(healthy));
  ASSERT_EQ(report.unreadable().size(), 1);
  EXPECT_EQ(report.unreadable()[0].file, empty);
  EXPECT_EQ(report.unreadable()[0].reason, "the input is empty");
  EXPECT_EQ(Report::FromJson(report.ToJson()).ToJson(), report.ToJson());
}

TEST_F(TriageOfFiles, DoesNotDependOnThreads) {
  WriteFleet();
  const Report alone = Triage({folder_});
  EXPECT_EQ(alone.groups().size(), 7);
  for (const int jobs : {0, 3, 100}) EXPECT_EQ(Triage({folder_}, {jobs}).ToJson(), alone.ToJson());
}

TEST_F(TriageOfFiles, TellsProgressOnTheCallingThread) {
  WriteFleet();
  std::vector<size_t> told;
  const auto progress = [&, caller = std::this_thread::get_id()](size_t done, size_t total) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(total, 60);
    told.push_back(done);
  };
  Triager().AddPaths({folder_}, {4, progress});
  ASSERT_THAT(told, Not(IsEmpty()));
  EXPECT_TRUE(told.front() == 0 && told.back() == 60 && std::is_sorted(told.begin(), told.end()));
}

TEST_F(TriageOfFiles, StopsWhenProgressThrowsAndStaysUsable) {
  WriteFleet();
  Triager triager;
  const auto refuse = [](size_t /*done*/, size_t /*total*/) { throw std::range_error("enough"); };
  EXPECT_THROW(triager.AddPaths({folder_}, {4, refuse}), std::range_error);
  EXPECT_THAT(triager.Snapshot().groups(), IsEmpty());
  EXPECT_THAT(triager.Snapshot().unreadable(), IsEmpty());
  EXPECT_EQ(triager.AddPaths({folder_}).Snapshot().groups().size(), 7);
}

TEST(Triager, ComesToTheSameByLogsReportsAndMerges) {
  const std::vector<std::pair<std::string, std::string>> logs = {{"c", kStart + Traceback("KeyError: 'a'")},
                                                                 {"a", Traceback("KeyError: 'b'")},
                                                                 {"d", kStart + kReady},
                                                                 {"b", Traceback("KeyError: 'a'")}};
  Triager by_logs;
  Triager by_reports;
  Triager by_merges;
  for (const auto& [name, log] : logs) by_logs.AddLog(name, log);
  for (auto it = logs.rbegin(); it != logs.rend(); ++it) {
    by_reports.AddReport(it->first, Scanner().Feed(it->second, it->first).Finish());
    by_merges.Merge(Report::FromJson(Triager().AddLog(it->first, it->second).Snapshot().ToJson()));
  }
  EXPECT_THAT(by_logs.Snapshot().groups().at(0).files, ElementsAre("b", "c"));
  EXPECT_EQ(by_reports.Snapshot().ToJson(), by_logs.Snapshot().ToJson());
  EXPECT_EQ(by_merges.Snapshot().ToJson(), by_logs.Snapshot().ToJson());
}

TEST(Triager, RefusesWhatCannotBeCompared) {
  const std::string log = Traceback("KeyError: 'a'");
  Triager triager;
  triager.AddLog("a", log);
  EXPECT_THAT(Refusal(INFERDIAG_BAD_INPUT, [&] { triager.AddReport("b", Diagnose(log, Language::kEnglish, Toys())); }),
              HasSubstr("cannot be compared"));
  EXPECT_THAT(Refusal(INFERDIAG_BAD_INPUT, [&] { triager.AddReport("b", Diagnose(log, Language::kChinese)); }),
              HasSubstr("language"));
  EXPECT_EQ(Refusal(INFERDIAG_INVALID_ARGUMENT, [&] { triager.Merge(Diagnose(log)); }),
            "the report's kind is diagnosis, not triage");
  EXPECT_THAT(triager.Snapshot().groups().at(0).files, ElementsAre("a"));
}

std::string FingerprintOf(const std::string& log, const Catalog& catalog = {}) {
  return Diagnosed(log, catalog)["root_cause"]["fingerprint"];
}

TEST(Fingerprint, SeparatesBareAssertionsByTheirPlace) {
  const auto assertion = [](const std::string& path, const std::string& condition) {
    return FingerprintOf("Traceback (most recent call last):\n  File \"" + path + "\", line 9, in step\n    assert " +
                         condition + "\nAssertionError\n");
  };
  EXPECT_EQ(assertion("/opt/a/pool.py", "free"), assertion("/home/me/my env/pool.py", "free"));
  EXPECT_NE(assertion("/opt/a/pool.py", "free"), assertion("/opt/a/queue.py", "free"));
  EXPECT_NE(assertion("/opt/a/pool.py", "free"), assertion("/opt/a/pool.py", "owner"));
  EXPECT_NE(assertion("/opt/a/pool.py", "free > 0"), assertion("/opt/a/pool.py", "free == 1"));
}

TEST(Fingerprint, DoesNotDependOnWhereTheTitleIsCut) {
  const std::string words = " " + std::string(130, 'x') + " was not where it should have been";
  EXPECT_EQ(FingerprintOf(Traceback("OSError: 1" + words)), FingerprintOf(Traceback("OSError: 1048576" + words)));
}

TEST(Fingerprint, OfARuleTakesNamesAndCodesFromItsTitle) {
  const Catalog catalog = CatalogOf(
      {RuleOf("toy-jam",
              {{"patterns", {R"(toy-jam(?: on (?P<host>\w+): (?P<part>\w+) took (?P<size>\d+), got (?P<code>\d+))?)"}},
               {"title", Both("jam[[ on {host}: {part}, {size}, {code}]]")}})});
  const auto of = [&](const std::string& text) {
    return FingerprintOf(Traceback("OSError: toy-jam " + text), catalog);
  };
  EXPECT_EQ(of("on alpha: gear took 1, got 7"), of("on beta: gear took 200, got 7"));
  EXPECT_NE(of("on alpha: gear took 1, got 7"), of("on alpha: belt took 1, got 7"));
  EXPECT_NE(of("on alpha: gear took 1, got 7"), of("on alpha: gear took 1, got 8"));
}

TEST(SavedReport, OfALaterReleaseOpensWithNeutralValues) {
  Json saved = Diagnosed(Traceback("OSError: toy-cause"));
  saved["outcome"] = saved["root_cause"]["category"] = saved["root_cause"]["phase"] = "novel";
  const Report report = Report::FromJson(saved.dump());
  EXPECT_EQ(report.outcome(), "unknown");
  EXPECT_EQ(report.root_cause()->category(), "unknown");
  saved["status"] = "novel";
  EXPECT_THAT(Refusal(INFERDIAG_BAD_INPUT, [&] { Report::FromJson(saved.dump()); }), HasSubstr("status"));
}

TEST(Reference, RefusesTheFormatsOfReports) {
  EXPECT_THAT(Refusal(INFERDIAG_INVALID_ARGUMENT, [] { Catalog().ListRules({Format::kHtml}); }),
              HasSubstr("text or json"));
}

}  // namespace
}  // namespace inferdiag::test
