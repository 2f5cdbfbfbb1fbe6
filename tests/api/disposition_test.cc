#include "support.h"

namespace inferdiag::test {
namespace {

TEST(Disposition, AnErrorIsSurvivedOnlyIfItsRuleAllowsAndTheEngineGoesOn) {
  const Json survived = Diagnosed(kReady + Traceback("ValueError: toy-request") + kServed);
  EXPECT_EQ(survived["status"], "no_failure");
  EXPECT_EQ(survived["outcome"], "recovered");
  EXPECT_THAT(Briefs(survived["notes"]), ElementsAre("toy-request:5"));

  EXPECT_EQ(Root(kReady + Traceback("ValueError: toy-cause") + kServed), "toy-cause:5");
  EXPECT_EQ(Diagnosed(kReady + Traceback("ValueError: toy-request"))["outcome"], "request_failed");
}

TEST(Disposition, HealthChecksAndStatisticsProveNothing) {
  EXPECT_EQ(Root(Traceback("ValueError: toy-request") + "INFO:     127.0.0.1:1 - \"GET /health HTTP/1.1\" 200 OK\n" +
                 "INFO 01-02 03:04:05 [a.py:1] Avg prompt throughput: 5.0 tokens/s\n"),
            "toy-request:4");
}

TEST(Disposition, ASurvivedErrorIsNotWhyTheEngineDied) {
  EXPECT_EQ(Root(Traceback("ValueError: toy-request") + kServed + "toy-wrapper\n"), "toy-wrapper:6");
}

TEST(Disposition, ARequestLoggedAfterTheDeathProvesNothing) {
  EXPECT_EQ(Root(kReady + Traceback("KeyError: 'x'") + "ERROR:    toy-wrapper\n" + kServed), "internal-error:5");
}

TEST(Disposition, WhatFollowsARequestedShutdownIsNoFailure) {
  const Json report = Diagnosed(kReady + kServed + kShutdown + Traceback("OSError: toy-wrapper"));
  EXPECT_EQ(report["status"], "no_failure");
  EXPECT_EQ(report["outcome"], "stopped");
}

TEST(Disposition, AnotherContainersShutdownExcusesNothing) {
  EXPECT_EQ(Root("llm-1 | " + kReady + "web-1 | " + kShutdown + Traceback("OSError: toy-cause", "llm-1 | ")),
            "toy-cause:6");
}

TEST(Disposition, AnErrorThatComesAgainIsJudgedFromItsReturn) {
  EXPECT_EQ(Root(Traceback("KeyError: 1", "", "reply") + kServed + Traceback("KeyError: 2", "", "schedule")),
            "internal-error:9");
}

TEST(Disposition, ARefusedRequestIsNotWhyTheEngineDiedHoursLater) {
  EXPECT_EQ(Root(kReady + "[2025-01-02 03:00:00] toy-request\n[2025-01-02 09:00:00] toy-cause\n"), "toy-cause:3");
  EXPECT_EQ(Root(kReady + "[2025-01-02 03:00:00] toy-request\n[2025-01-02 03:00:01] toy-cause\n"), "toy-request:2");
}

TEST(Disposition, AFailedReplyIsAFailure) {
  EXPECT_EQ(Diagnosed(kReady + "INFO:     127.0.0.1:1 - \"POST /v1/completions HTTP/1.1\" 500\n")["outcome"],
            "request_failed");
}

TEST(Disposition, AShutdownThatAFailureForcedExcusesNothing) {
  EXPECT_EQ(Root(kReady + "toy-wrapper\n" + kShutdown + Traceback("OSError: toy-cause")), "toy-cause:7");
}

TEST(Disposition, StartUpCodeAfterAShutdownIsAnotherLaunch) {
  EXPECT_EQ(Root(kReady + kShutdown + Traceback("OSError: toy-cause", "", "from_engine_args")), "toy-cause:6");
}

TEST(Disposition, WhatItsOwnProgramToleratedIsNoFailure) {
  for (const std::string& tolerated :
       {Traceback("OSError: toy-cause", "WARNING 01-02 03:04:05 [a.py:1] "),
        "Exception ignored in: <function close>\n" + Traceback("OSError: toy-cause"),
        Traceback("OSError: toy-cause") + "Error in the fast path, falling back to the slow one\n" + kServed,
        Traceback("OSError: toy-noise, toy-cause")}) {
    EXPECT_EQ(Root(kReady + tolerated), "none") << tolerated;
  }
}

TEST(Disposition, AFallbackExcusesNoTracebackAtTheEndOfTheLog) {
  const std::string fallback = "Error in the fast path, falling back to the slow one\n";
  EXPECT_EQ(Root(kStart + fallback + Traceback("OSError: toy-cause")), "toy-cause:6");
  EXPECT_EQ(Root(kStart + Traceback("OSError: toy-cause") + fallback), "toy-cause:5");
}

TEST(Disposition, AnUnknownErrorLineOfARunningServerCountsOnlyAtTheEndOfTheLog) {
  const std::string error = "E0102 03:04:05.678901 81 store.cc:1] Segment is odd\n";
  std::string chatter;
  for (int line = 0; line < 10; ++line) chatter += "INFO 01-02 03:04:06 [a.py:1] Idle\n";
  EXPECT_EQ(Diagnosed(kReady + error + chatter)["outcome"], "running");
  EXPECT_EQ(Root(kReady + chatter + error), "unrecognized-error:12");
}

TEST(Disposition, AFailedTestIsNotAFailureOfTheEngine) {
  EXPECT_EQ(Root(kReady + kServed + "ERROR: test_speed (__main__.Bench)\n" +
                 Traceback("AssertionError: 71 not greater than or equal to 80") + "FAILED (errors=1)\n"),
            "none");
}

TEST(Disposition, AHealthyLogSaysHowFarItGot) {
  EXPECT_EQ(Diagnosed(kStart + kReady)["outcome"], "running");
  const Json starting = Diagnosed(kStart);
  EXPECT_EQ(starting["outcome"], "never_ready");
  EXPECT_THAT(Briefs(starting["notes"]), ElementsAre("ends-before-ready"));
}

TEST(Hang, HasItsPhaseLengthAndEachRanksLastProgress) {
  const Json report = Diagnosed(R"([2025-01-02 03:00:00 TP0] Load weight end.
I0102 03:00:00.500000 81 store.cc:1] Listening
[2025-01-02 03:00:01 TP1] Load weight end.
[2025-01-02 03:00:02 TP0] Waiting for the others
[2025-01-02 03:01:02 TP0] toy-stall for 60 s
[2025-01-02 03:03:02 TP0] toy-stall for 60 s)");
  EXPECT_EQ(report["outcome"], "hung");
  const Json& hang = report["hang"];
  EXPECT_EQ(hang["phase"], "warmup");
  EXPECT_EQ(hang["seconds"], 180);
  ASSERT_EQ(hang["last_progress"].size(), 2);
  EXPECT_EQ(hang["last_progress"][0]["origin"]["rank"], 1);
  EXPECT_EQ(hang["last_progress"][1]["evidence"]["text"], "Waiting for the others");
}

TEST(Hang, IsExplainedByTheFramesOfADump) {
  EXPECT_EQ(Root("toy-stall\nThread 81 (idle): \"MainThread\"\n    wait (toy_lock.py:5)\n"), "toy-lock:3");
}

}  // namespace
}  // namespace inferdiag::test
