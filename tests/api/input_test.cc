#include <sstream>

#include "support.h"

namespace inferdiag::test {
namespace {

const std::string kError =
    "RuntimeError: the gadget, which has a long name that goes on and on, says toy-cause at the end";
const std::string kLog =
    kStart + Traceback(kError, "(Worker_TP1 pid=7) ERROR 01-02 03:04:05 [a.py:1] ") + "(API pid=1) toy-wrapper\n";

template <typename Change>
std::string EachLine(const std::string& text, Change change) {
  std::string changed;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) changed += change(line) + "\n";
  return changed;
}

void ExpectSameAsClean(const std::string& log) {
  const Json report = Diagnosed(log);
  ASSERT_EQ(report["status"], "diagnosed") << log;
  EXPECT_EQ(report["root_cause"]["evidence"][0]["text"], kError) << log;
  EXPECT_EQ(report["root_cause"]["origin"]["rank"], 1) << log;
  EXPECT_EQ(report["consequences"].size(), 1) << log;
  EXPECT_EQ(report["facts"]["engine_version"], "0.9.1") << log;
}

TEST(Input, AsOtherToolsSaveIt) {
  for (const std::string prefix :
       {"", "> ", "llm-1  | ", "2025-01-02T03:04:05.6Z stderr F ", "Jan 02 03:04:05 n1 s[1]: ", "[e2e] "}) {
    for (const std::string ending : {"", "\r", "\x1b[0m", "   "}) {
      ExpectSameAsClean(EachLine(kLog, [&](std::string line) { return line.insert(0, prefix).append(ending); }));
    }
  }
  ExpectSameAsClean(EachLine(kLog, [](const std::string& line) { return Json{{"log", line + "\n"}}.dump(); }));
  ExpectSameAsClean(EachLine(kLog, [](const std::string& line) { return line + "\n"; }));
  ExpectSameAsClean("\xEF\xBB\xBF" + kLog);
}

TEST(Input, WithNoBreakSpaces) {
  std::string log;
  for (const char byte : kLog) log += byte == ' ' ? "\xC2\xA0" : std::string(1, byte);
  ExpectSameAsClean(log);
}

TEST(Input, HardWrappedAtAnyWidth) {
  for (size_t width = 64; width <= 80; ++width) {
    ExpectSameAsClean(EachLine(kLog, [&](std::string line) {
      for (size_t at = width; at < line.size(); at += width + 1) line.insert(at, "\n");
      return line;
    }));
  }
}

TEST(Input, WithLinesOfOneWidthThatAreNotWrapped) {
  const std::string rule(80, '=');
  EXPECT_EQ(Root(rule + "\n" + rule + "\nOSError: toy-cause\n"), "toy-cause:3");
  EXPECT_EQ(Root(rule + "\ntoy-cause\n" + rule + "\ndone\n"), "toy-cause:2");
}

TEST(Input, InAPost) {
  ExpectSameAsClean("### Bug\nI think it is toy-other, or `toy-deep`.\n```text\n" + kLog + "```\nAny ideas?\n");
  ExpectSameAsClean("启动时报错如下，是不是 toy-other？\n" + kLog + "点赞\n收藏\n");
}

TEST(Input, WithTheErrorOnlyInProse) {
  const Json report = Diagnosed("When I start the server I get toy-cause and nothing else.\n");
  EXPECT_EQ(Brief(report["root_cause"]), "toy-cause:1");
  EXPECT_EQ(report["root_cause"]["confidence"], "likely");
}

TEST(Input, WithNoLogAtAll) {
  const Report report = Diagnose("My server does not start, see https://example.com/screenshot.png\n");
  EXPECT_EQ(report.status(), "inconclusive");
  EXPECT_EQ(report.notes().at(0).id(), "no-log-found");
  EXPECT_THAT(report.Render(), testing::StartsWith("warning[no-log-found]"));
}

TEST(Input, WithAnErrorInAPrompt) {
  const std::string logger = "INFO 01-02 03:04:05 [logger.py:1] ";
  for (const std::string& request : {
           logger + "Received request 1: prompt: 'Why toy-cause?\\nKeyError: 1', params: SamplingParams(n=1)\n",
           logger + "Received request 1: prompt: 'Why\n" + Traceback("OSError: toy-cause") + "?', params: None\n",
           std::string("[2025-01-02 03:04:05] Receive: obj=GenerateReqInput(text=['a', 'toy-cause'], rid=1)\n"),
           std::string("[2025-01-02 03:04:05] Receive: obj=GenerateReqInput(text='it\\'s toy-cause', rid=1)\n"),
           std::string(R"([2025-01-02 03:04:05] body: {"messages": [{"content": "a"}, {"content": "toy-cause"}]})"),
       }) {
    EXPECT_EQ(Root(kReady + request), "none") << request;
  }
}

TEST(Input, WithAPromptWhoseEndWasCut) {
  EXPECT_EQ(Root("INFO 01-02 03:04:05 [a.py:1] Received request 1: prompt: 'Wh\n" + Traceback("OSError: toy-cause")),
            "toy-cause:5");
}

TEST(Input, WithAnErrorThatEndsLikeAPrompt) {
  EXPECT_EQ(Root("Prompt: 'Hello' -> 3 tokens\n" + Traceback("KeyError: 'toy-cause'")), "toy-cause:5");
}

TEST(Input, WithOurOwnEarlierReport) {
  for (const Language language : {Language::kEnglish, Language::kChinese}) {
    const Report earlier = Diagnose(kLog, language, Toys());
    for (const std::string& quoted : {earlier.Render(), earlier.Render({.color = true}), earlier.ToJson(),
                                      Json::parse(earlier.ToJson()).dump() + "\n"}) {
      EXPECT_EQ(Root(kReady + quoted), "none") << quoted;
      EXPECT_EQ(Diagnosed(quoted + "toy-other\n")["root_cause"]["id"], "toy-other") << quoted;
    }
  }
}

TEST(Input, ThatIsNotUtf8) {
  const Json evidence = Diagnosed("\xB4\xED\xCE\xF3\n\xFF OSError: toy-cause \xE4")["root_cause"]["evidence"][0];
  EXPECT_EQ(evidence["text"], "� OSError: toy-cause �");
  EXPECT_EQ(evidence["match"]["begin"], 13);
}

TEST(Input, WithTheCauseAtTheEndOfAHugeLine) {
  std::string log;
  while (log.size() < 300'000) log += "filler ";
  const Json report = Diagnosed(log + "toy-cause\n");
  EXPECT_THAT(report["root_cause"]["evidence"][0]["text"], HasSubstr("toy-cause"));
  EXPECT_THAT(Briefs(report["notes"]), ElementsAre("long-line"));
}

TEST(Input, WithMoreErrorsAndProcessesThanAreKept) {
  std::string log = kReady;
  for (int number = 0; number < 3000; ++number) {
    const std::string word = {static_cast<char>('g' + number % 20), static_cast<char>('g' + number / 20 % 20)};
    log += Traceback("ValueError: toy-request " + word, "(W pid=" + std::to_string(number) + ") ");
  }
  const Json report = Diagnosed(log + kServed + Traceback("OSError: toy-cause"));
  EXPECT_EQ(report["root_cause"]["id"], "toy-cause");
  EXPECT_THAT(Briefs(report["notes"]), Contains("too-many-errors"));
}

TEST(Input, WithACrashAmongManyUnknownErrorLines) {
  std::string log;
  for (int number = 0; number < 800; ++number) {
    const std::string word = {static_cast<char>('g' + number % 20), static_cast<char>('g' + number / 20 % 20)};
    log += number == 300 ? "toy-cause\n" : "error: odd " + word + "\n";
  }
  EXPECT_EQ(Root(log), "toy-cause:301");
}

TEST(Input, ThatIsEmpty) {
  for (const std::string_view log : {"", " \r\n\n", "\xEF\xBB\xBF"}) {
    EXPECT_EQ(Refusal(INFERDIAG_BAD_INPUT, [&] { return Diagnose(log); }), "the input is empty");
  }
}

}  // namespace
}  // namespace inferdiag::test
