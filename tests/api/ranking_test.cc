#include "support.h"

namespace inferdiag::test {
namespace {

const std::string kChain = "\nThe above exception was the direct cause of the following exception:\n\n";

TEST(Ranking, PutsACauseAboveEarlierSymptoms) {
  const Json report = Diagnosed("toy-wrapper\ntoy-effect\n" + Traceback("OSError: toy-cause"));
  EXPECT_EQ(report["status"], "diagnosed");
  EXPECT_EQ(report["outcome"], "died");
  EXPECT_EQ(Brief(report["root_cause"]), "toy-cause:6");
  EXPECT_THAT(Briefs(report["consequences"]), ElementsAre("toy-wrapper:1", "toy-effect:2"));
}

TEST(Ranking, GoesByOrderAndNotByCount) {
  const Json report = Diagnosed("(A pid=1) toy-other\n(B pid=2) toy-cause\n(C pid=3) toy-cause\n");
  EXPECT_EQ(Brief(report["root_cause"]), "toy-other:1");
  EXPECT_THAT(Briefs(report["other_failures"]), ElementsAre("toy-cause:2"));
}

TEST(Ranking, FollowsAnEdgeAgainstTheOrder) {
  const Json report = Diagnosed("toy-cause\ntoy-deep\n");
  EXPECT_EQ(Brief(report["root_cause"]), "toy-deep:2");
  EXPECT_THAT(Briefs(report["consequences"]), ElementsAre("toy-cause:1"));
}

TEST(Ranking, EndsWhenRulesExplainEachOther) {
  const Catalog loop =
      CatalogOf({RuleOf("toy-hen", {{"explains", {"toy-egg"}}}), RuleOf("toy-egg", {{"explains", {"toy-hen"}}})});
  const Json report = Diagnosed("toy-hen\ntoy-egg\n", loop);
  EXPECT_EQ(Brief(report["root_cause"]), "toy-egg:2");
  EXPECT_THAT(Briefs(report["consequences"]), ElementsAre("toy-hen:1"));
  EXPECT_THAT(report["other_failures"], IsEmpty());
  EXPECT_EQ(Brief(Diagnosed("toy-egg\ntoy-hen\n", loop)["root_cause"]), "toy-hen:2");
}

TEST(Ranking, PrefersTheRuleThatRefines) { EXPECT_EQ(Root("toy-cause, toy-narrow\n"), "toy-narrow:1"); }

TEST(Ranking, TakesABroadRuleOnlyWhereNoOtherFits) {
  const Catalog catalog =
      CatalogOf({RuleOf("toy-family", {{"broad", true}, {"when", {{"event", {"Error"}}}}}), RuleOf("toy-one")});
  EXPECT_EQ(Brief(Diagnosed("OSError: toy-family, toy-one\n", catalog)["root_cause"]), "toy-one:1");
  EXPECT_EQ(Brief(Diagnosed("OSError: toy-family\n", catalog)["root_cause"]), "toy-family:1");
}

TEST(Ranking, TakesALastResortOnlyIfThereIsNoOtherError) {
  EXPECT_EQ(Root("toy-wrapper\ntoy-timeout\n"), "toy-timeout:2");
  EXPECT_EQ(Root("toy-timeout\n" + Traceback("KeyError: 'x'")), "internal-error:5");
}

TEST(Ranking, TakesTheOriginOfAChainUnlessALaterLinkSaysMore) {
  EXPECT_EQ(Root(Traceback("KeyError: 'x'") + kChain + Traceback("RuntimeError: step failed")), "internal-error:4");
  EXPECT_EQ(Root(Traceback("KeyError: 'x'") + kChain + Traceback("ValueError: toy-cause")), "toy-cause:11");
}

TEST(Ranking, TakesTheReasonThatFollowsAVagueError) {
  EXPECT_EQ(Root("RuntimeError: step failed\nOSError: toy-cause\n"), "toy-cause:2");
  EXPECT_EQ(Root(Traceback("RuntimeError: step failed") + "OSError: toy-cause\n"), "internal-error:4");
}

TEST(Ranking, FindsACauseInsideOrBelowAnotherError) {
  EXPECT_EQ(Root("RuntimeError: toy-wrapper with error 'toy-cause'\n"), "toy-cause:1");
  EXPECT_EQ(Root(Traceback("RuntimeError: call failed") + "EZ1001: toy-cause\n"), "toy-cause:5");
}

TEST(Ranking, IsNotMisledByASymptomBelowAnError) {
  const Json report = Diagnosed(Traceback("KeyError: 'x'") + "toy-wrapper\n\nKilled\n");
  EXPECT_EQ(Brief(report["root_cause"]), "internal-error:4");
  EXPECT_THAT(Briefs(report["consequences"]), Contains("toy-wrapper:5"));
}

TEST(Ranking, PrefersATracebackToTheLineThatIntroducesIt) {
  const std::string logger = "ERROR 01-02 03:04:05 [a.py:1] ";
  EXPECT_EQ(Root(logger + "Step failed.\n" + Traceback("OSError: toy-effect", logger)), "toy-effect:5");
  EXPECT_EQ(Root("Exception: Start failed: " + Traceback("KeyError: 'x'")), "internal-error:4");
}

TEST(Ranking, BlamesAWarningOnlyWithItsError) {
  const std::string warning = "WARNING 01-02 03:04:05 [a.py:1] toy-warning\n";
  EXPECT_EQ(Root(warning + Traceback("AttributeError: toy-missing")), "toy-warning:1");
  EXPECT_EQ(Root(warning + Traceback("AttributeError: other")), "internal-error:5");
}

TEST(Ranking, ShowsAnErrorThatNoRuleKnows) {
  const Json report = Diagnosed(Traceback("acme.GadgetError: it broke") + "toy-wrapper\n");
  EXPECT_EQ(report["status"], "unrecognized");
  EXPECT_EQ(report["root_cause"]["title"], "acme.GadgetError: it broke");
}

TEST(Ranking, TellsTheCategoryFromTheFrames) {
  EXPECT_EQ(Diagnosed(Traceback("IndexError: odd", "", "load_weights"))["root_cause"]["category"], "model");
  EXPECT_EQ(Diagnosed(Traceback("IndexError: odd", "", "schedule"))["root_cause"]["category"], "engine_bug");
}

TEST(Ranking, AdmitsThatTheCauseIsNotInTheText) {
  const Json wrapper = Diagnosed("toy-wrapper\n");
  EXPECT_EQ(wrapper["status"], "symptoms_only");
  EXPECT_EQ(Brief(wrapper["root_cause"]), "toy-wrapper:1");
  const Json cut = Diagnosed("Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    run()\n");
  EXPECT_EQ(cut["status"], "symptoms_only");
  EXPECT_EQ(Brief(cut["root_cause"]), "traceback-cut-short:1");
}

TEST(Ranking, FoldsRanksAndNamesTheOneThatFailedFirstByTheClock) {
  const Json cause = Diagnosed(R"([2025-01-02 03:04:07 TP0] toy-cause
[2025-01-02 03:04:05 TP2] toy-cause
[2025-01-02 03:04:06 TP1] toy-cause)")["root_cause"];
  EXPECT_EQ(cause["count"], 3);
  EXPECT_EQ(cause["origin"]["rank"], 2);
  EXPECT_EQ(Brief(cause), "toy-cause:2");
}

TEST(Ranking, TakesTheRankFromOtherLinesOfTheProcess) {
  const Json origin =
      Diagnosed("(W pid=7, ip=10.0.0.2) toy-cause\n(W pid=7, ip=10.0.0.2) [rank13]: bye\n")["root_cause"]["origin"];
  EXPECT_EQ(origin["rank"], 13);
  EXPECT_EQ(origin["host"], "10.0.0.2");
}

}  // namespace
}  // namespace inferdiag::test
