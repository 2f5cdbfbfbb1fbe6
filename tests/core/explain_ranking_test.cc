#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>

#include "incidents.h"

namespace inferdiag::core {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The rule's id is also its pattern, unless `fields` gives patterns.
std::string ToyRule(std::string_view id, std::string_view fields = "", std::string_view role = "cause") {
  const bool has_patterns = fields.find("patterns") != std::string_view::npos;
  return absl::StrFormat(
      R"({"id": "%s", "role": "%s", "category": "configuration", "confidence": "certain", %s %s
          "title": {"en": "t", "zh": "题"}, "explanation": {"en": "e", "zh": "因"},
          "fixes": [{"text": {"en": "f", "zh": "修"}}], "sources": ["https://example.com"],
          "examples": {"match": [{"log": "x"}], "no_match": [{"log": "y"}]}})",
      id, role, has_patterns ? "" : absl::StrFormat(R"("patterns": ["%s"],)", id), fields);
}

std::shared_ptr<const Catalog> ToyCatalog() {
  static const std::shared_ptr<const Catalog> catalog = [] {
    std::vector<std::string> rules = {
        ToyRule("toy-cause"),
        ToyRule("toy-other"),
        ToyRule("toy-longer-cause"),
        ToyRule("toy-deep", R"("explains": ["toy-cause"],)"),
        ToyRule("toy-hen", R"("explains": ["toy-egg"],)"),
        ToyRule("toy-egg", R"("explains": ["toy-hen"],)"),
        ToyRule("toy-narrow", R"("refines": ["toy-cause"],)"),
        ToyRule("toy-family", R"("broad": true,)"),
        ToyRule("toy-timeout", R"("last_resort": true,)"),
        ToyRule("toy-request", R"("survivable": true, "outcome": "request_failed",)"),
        ToyRule("toy-thrice", R"("at_least": 3,)"),
        ToyRule("toy-when", R"("when": {"event": ["toy"], "facts": {"engine_version": ">=0.9"}},)"),
        ToyRule("toy-unless", R"("unless": {"event": ["retrying"]},)"),
        ToyRule("toy-wrapper", R"("outcome": "died",)", "wrapper"),
        ToyRule("toy-noise", "", "noise"),
    };
    for (int copy = 0; copy < 25; ++copy)
      rules.push_back(ToyRule(absl::StrFormat("toy-copy%d", copy), R"("patterns": ["toy-many"],)"));
    CatalogBuilder builder;
    builder.AddJson("toys", absl::StrFormat(R"({"schema": 1, "rules": [%s]})", absl::StrJoin(rules, ",")));
    return builder.Build();
  }();
  return catalog;
}

Report ToyReport(const std::vector<LogFile>& files, const ReportOptions& options = {.explain_ranking = true}) {
  Scanner scanner(ToyCatalog());
  for (const LogFile& file : files) scanner.Feed(file.name, file.text);
  return scanner.Finish(options);
}

std::vector<RankedCandidate> RankingOf(const std::string& log) { return ToyReport({{"a.log", log}}).ranking.value(); }

// "id:line priority disposition: reason" for each candidate.
std::vector<std::string> Summaries(const std::vector<RankedCandidate>& ranking) {
  std::vector<std::string> summaries;
  summaries.reserve(ranking.size());
  for (const RankedCandidate& it : ranking) {
    summaries.push_back(absl::StrFormat("%s:%d %s %s: %s", it.id, it.evidence.place.line.value_or(0), it.priority,
                                        it.disposition, it.reason));
  }
  return summaries;
}

std::string LastReason(const std::string& log) { return RankingOf(log).back().reason; }
std::string LastReasonOfFiles(const std::vector<LogFile>& files) {
  return ToyReport(files).ranking.value().back().reason;
}
std::string OtherRules(const std::string& log) { return absl::StrJoin(RankingOf(log).front().other_rules, "\n"); }

std::string ToyTraceback(const std::string& error) {
  return "Traceback (most recent call last):\n  File \"/srv/a.py\", line 1, in f\n    run()\n" + error + "\n";
}

const std::string kStartLine = "INFO 01-02 03:00:00 [api.py:1] vLLM API server version 0.9.1\n";
const std::string kReadyLine = "INFO:     Application startup complete.\n";
const std::string kServedLine = "INFO:     127.0.0.1:5000 - \"POST /v1/completions HTTP/1.1\" 200 OK\n";

TEST(ExplainRanking, IsAbsentUnlessAskedFor) {
  EXPECT_EQ(ToyReport({{"a.log", "toy-cause\n"}}, {}).ranking, std::nullopt);
  EXPECT_THAT(RankingOf(kReadyLine), IsEmpty());
}

TEST(ExplainRanking, ListsTheWinnerFirstAndWhyEachOtherCandidateLost) {
  EXPECT_THAT(Summaries(RankingOf("toy-noise\ntoy-wrapper\ntoy-cause\ntoy-other\n")),
              ElementsAre("toy-cause:3 error failure: Won: this error has the same priority as `toy-other` on line 4, "
                          "and comes earlier in the log.",
                          "toy-other:4 error failure: Lost: `toy-cause` on line 3 has the same priority as this error, "
                          "and comes earlier in the log.",
                          "toy-wrapper:2 symptom failure: Lost: `toy-cause` on line 3 has a higher priority (`error`) "
                          "than this error (`symptom`).",
                          "toy-noise:1 error harmless: Not a failure: its rule has the role `noise`."));
  EXPECT_EQ(LastReason("toy-cause\n"), "Won: this is the only failure.");
}

TEST(ExplainRanking, GivesTheLastComparisonAndNotTheFirst) {
  const std::vector<RankedCandidate> ranking = RankingOf("toy-cause\ntoy-deep\n");
  EXPECT_EQ(ranking.at(0).reason, "Won: the rule of this error `explains` the rule of `toy-cause` on line 1.");
  EXPECT_EQ(ranking.at(1).reason, "Lost: the rule of `toy-deep` on line 2 `explains` the rule of this error.");
}

TEST(Ranking, FollowsRulesThatExplainEachOtherOnlyOnce) {
  const Report report = ToyReport({{"a.log", "toy-hen\n"}, {"b.log", "toy-egg\n"}, {"c.log", "toy-hen\n"}});
  EXPECT_EQ(report.root_cause.value().evidence.at(0).place.file, "b.log");
}

TEST(ExplainRanking, NamesEachWayOfLosingInOneLog) {
  const std::string chain = "\nThe above exception was the direct cause of the following exception:\n\n";
  EXPECT_THAT(LastReason("[2025-01-02 03:04:07 TP0] toy-cause\n[2025-01-02 03:04:05 TP1] toy-other\n"),
              HasSubstr("by the clock, `toy-other` on line 2 happened before this error"));
  EXPECT_THAT(LastReason("[2025-01-02 03:00:00] toy-request\n[2025-01-02 09:00:00] toy-cause\n"),
              HasSubstr("came minutes later"));
  EXPECT_THAT(LastReason(ToyTraceback("KeyError: 'x'") + chain + ToyTraceback("ValueError: toy-cause")),
              HasSubstr("`toy-cause` on line 11 is in the same exception chain as this error"));
  EXPECT_THAT(LastReason("RuntimeError: step failed\nOSError: toy-cause\n"), HasSubstr("comes just below this error"));
  EXPECT_THAT(LastReason("toy-timeout\n" + ToyTraceback("acme.GadgetError: it broke")),
              HasSubstr("no rule matches this error"));
  EXPECT_THAT(LastReason(kStartLine + "OSError: toy-other\n" + kStartLine + "OSError: toy-cause\n"),
              HasSubstr("another launch"));
}

TEST(ExplainRanking, NamesEachWayOfLosingToAnotherFile) {
  const auto error = [](std::string_view time, std::string_view text) {
    return absl::StrFormat("ERROR %s [a.py:1] %s\n", time, text);
  };
  const LogFile first{"a.log", error("03-02 10:00:05", "toy-cause")};
  EXPECT_EQ(LastReasonOfFiles({first, {"b.log", error("03-02 10:00:01", "toy-other")}}),
            "Lost: by the clock, `toy-other` on line 1 of another file happened before this error.");
  EXPECT_THAT(
      LastReasonOfFiles(
          {first, {"b.log", error("03-02 10:00:01", "RuntimeError: Connection closed by peer [10.0.0.2]:4000")}}),
      HasSubstr("this error says only that a peer was lost"));
  EXPECT_THAT(LastReasonOfFiles({first, {"b.log", "toy-other\n"}}), HasSubstr("the order of the files decides"));
  EXPECT_THAT(LastReasonOfFiles({first, {"b.log", error("02-02 10:00:01", "toy-other")}}),
              HasSubstr("more than a day older"));
  EXPECT_THAT(LastReasonOfFiles({first, {"raylet.out", "toy-other\n"}}), HasSubstr("auxiliary log"));
}

TEST(ExplainRanking, SaysWhyAnErrorIsNotAFailure) {
  EXPECT_THAT(Summaries(RankingOf(kReadyLine + "toy-request\n" + kServedLine)),
              ElementsAre("toy-request:2 error survived: Not a failure: the engine went on working after this error."));
  EXPECT_THAT(LastReason(kReadyLine + "INFO:     Shutting down\ntoy-wrapper\n"), HasSubstr("after a shutdown"));
  EXPECT_THAT(LastReason(kReadyLine + "WARNING 01-02 03:04:05 [a.py:1] toy-cause\n"),
              HasSubstr("a warning or a mention"));
}

TEST(ExplainRanking, SaysWhyEachOtherRuleLostTheSameError) {
  EXPECT_EQ(OtherRules("toy-cause toy-narrow\n"), "`toy-cause`: `toy-narrow` refines this rule.");
  EXPECT_EQ(OtherRules("toy-cause toy-noise\n"), "`toy-cause`: the noise rule `toy-noise` matches the same line.");
  EXPECT_EQ(OtherRules("toy-cause toy-wrapper\n"), "`toy-wrapper`: `toy-cause` has a stronger role.");
  EXPECT_EQ(OtherRules("toy-cause toy-family\n"), "`toy-family`: this rule is `broad`, and `toy-cause` is not.");
  EXPECT_THAT(OtherRules("toy-cause toy-timeout\n"), HasSubstr("`toy-timeout`: this rule is a `last_resort`"));
  EXPECT_EQ(OtherRules("toy-cause toy-longer-cause\n"), "`toy-cause`: `toy-longer-cause` matches more text.");
  EXPECT_THAT(OtherRules("toy-cause toy-other\n"), HasSubstr("is equally good"));
  EXPECT_THAT(OtherRules("toy-cause toy-thrice\n"), HasSubstr("fewer times than `at_least` (3)"));
  EXPECT_EQ(OtherRules("toy-cause toy-when\n"), "`toy-when`: the condition `when.facts.engine_version` does not hold.");
  EXPECT_EQ(OtherRules(kStartLine + "toy-cause toy-when\n"), "`toy-cause`: `toy-when` has more `when` conditions.");
  EXPECT_EQ(OtherRules("toy-cause toy-unless retrying\n"), "`toy-unless`: the condition `unless.event` holds.");
  EXPECT_THAT(OtherRules(ToyTraceback("KeyError: 'x'") + "toy-noise\n"), HasSubstr("must match the first line"));
}

TEST(ExplainRanking, ListsALineWhoseOnlyRuleWasRejected) {
  EXPECT_THAT(Summaries(RankingOf(kReadyLine + "toy-unless, retrying\n")),
              ElementsAre("toy-unless:2 none irrelevant: Not a candidate: the condition `unless.event` holds."));
}

TEST(ExplainRanking, SaysWhenAListIsCutAndKeepsEveryRuleInIt) {
  std::vector<LogFile> files = {{"z.log", "toy-wrapper\n"}};
  for (int rank = 0; rank < 60; ++rank) files.push_back({absl::StrFormat("rank%d.log", rank), "toy-cause\n"});
  const std::vector<RankedCandidate> ranking = ToyReport(files).ranking.value();
  ASSERT_EQ(ranking.size(), 50);
  EXPECT_EQ(ranking[1].id, "toy-wrapper");
  EXPECT_THAT(ranking.back().reason, EndsWith("Candidates not shown: 11."));
  EXPECT_THAT(OtherRules("toy-many\n"), EndsWith("Rules not shown: 4."));
}

TEST(ExplainRanking, SpeaksChineseAndQuotesNothingFromTheLog) {
  const Report report =
      ToyReport({{"private.log", "toy-cause toy-family private\n"}, {"secret.log", "toy-wrapper private\n"}},
                {.language = Language::kChinese, .explain_ranking = true});
  const std::vector<RankedCandidate>& ranking = report.ranking.value();
  EXPECT_EQ(ranking.at(1).reason,
            "落选：另一个文件第 1 行的错误（`toy-cause`）的优先级（`error`）高于此错误（`symptom`）。");
  EXPECT_THAT(ranking.at(0).other_rules, ElementsAre("`toy-family`：该规则标有 `broad`，而 `toy-cause` 没有。"));
  EXPECT_THAT(ranking.at(0).reason, Not(testing::ContainsRegex("private|secret")));
}

TEST(SharedFacts, DecideTheConditionsOfARuleInAnotherFile) {
  const auto root_with = [](const std::string& version) {
    const Report report =
        ToyReport({{"a.log", "INFO 01-02 03:00:00 [api.py:1] vLLM API server version " + version + "\n"},
                   {"b.log", "OSError: toy-when\n"}});
    return report.root_cause.value().id;
  };
  EXPECT_EQ(root_with("0.9.1"), "toy-when");
  EXPECT_NE(root_with("0.8.5"), "toy-when");
}

}  // namespace
}  // namespace inferdiag::core
