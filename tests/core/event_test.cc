#include <gmock/gmock.h>

#include <algorithm>

#include "log/events/event_assembler.h"
#include "records.h"

namespace inferdiag::core {
namespace {

using testing::ElementsAre;

// All but the plain lines, in order of beginning.
std::vector<Event> EventsOf(std::string_view log) {
  std::vector<Event> events;
  const auto keep = [&](const Event& event) {
    if (event.kind != Event::Kind::kMessage) events.push_back(event);
  };
  EventAssembler assembler;
  ReadRecords(log, [&](const Record& record) { std::ignore = assembler.Feed(record, keep); });
  assembler.Flush(keep);
  std::ranges::sort(events, {}, &Event::position);
  return events;
}

// "headline <- frame, frame"
std::vector<std::string> Outlines(std::string_view log) {
  std::vector<std::string> outlines;
  for (const Event& event : EventsOf(log)) {
    std::string& outline = outlines.emplace_back(event.headline().text);
    for (const Frame& frame : event.frames) outline += (&frame == event.frames.data() ? " <- " : ", ") + frame.text;
  }
  return outlines;
}

TEST(Events, SeparateInterleavedProcesses) {
  EXPECT_THAT(Outlines(R"((A pid=1) Traceback (most recent call last):
(B pid=2) Traceback (most recent call last):
(A pid=1)   File "a.py", line 1, in f
(B pid=2)   File "b.py", line 2, in g
(B pid=2)     y()
(A pid=1)     x()
(B pid=2) KeyError: 'b'
(A pid=1) ValueError: a)"),
              ElementsAre("ValueError: a <- a.py:f x()", "KeyError: 'b' <- b.py:g y()"));
}

TEST(Events, KeepATracebackOpenAcrossAnotherRanksLine) {
  const std::string_view log =
      R"([2025-01-02 03:04:05 TP1] Scheduler hit an exception: Traceback (most recent call last):
  File "a.py", line 1, in f
[2025-01-02 03:04:05 TP0] Decode batch
    x()
    ^^^
queue.Empty)";
  EXPECT_THAT(Outlines(log), ElementsAre("queue.Empty <- a.py:f x()"));
  EXPECT_EQ(EventsOf(log)[0].process_id.rank, 1);
}

TEST(Events, DoWithoutIndentation) {
  EXPECT_THAT(Outlines("Traceback (most recent call last):\nFile \"a.py\", line 1, in f\nself.Run\n"
                       "File \"b.py\", line 2, in g\nassert n\nAssertionError"),
              ElementsAre("AssertionError <- a.py:f self.Run, b.py:g assert n"));
}

TEST(Events, ShareAChain) {
  const std::vector<Event> events = EventsOf(R"(Traceback (most recent call last):
  File "a.py", line 1, in f
KeyError: 'a'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "a.py", line 2, in g
ValueError: b
Traceback (most recent call last):
  File "a.py", line 3, in h
TypeError: c)");
  ASSERT_EQ(events.size(), 3);
  EXPECT_EQ(events[0].chain, events[1].chain);
  EXPECT_NE(events[1].chain, events[2].chain);
}

TEST(Events, OpenAnExceptionGroup) {
  EXPECT_THAT(Outlines(R"(  + Exception Group Traceback (most recent call last):
  |   File "a.py", line 1, in f
  | ExceptionGroup: tasks (1 sub-exception)
  +-+---------------- 1 ----------------
    | Traceback (most recent call last):
    |   File "b.py", line 2, in g
    |     y()
    | KeyError: 'b'
    +------------------------------------)"),
              ElementsAre("ExceptionGroup: tasks (1 sub-exception) <- a.py:f", "KeyError: 'b' <- b.py:g y()"));
}

TEST(Events, ReadANotebooksTraceback) {
  EXPECT_THAT(Outlines(R"(ValueError                                Traceback (most recent call last)
Cell In[1], line 2
      1 import a
----> 2 a.load()

File ~/a.py:7, in load(path)
      6 if bad:
----> 7     raise ValueError(text)

ValueError: no)"),
              ElementsAre("ValueError: no <- Cell In[1]: a.load(), ~/a.py:load raise ValueError(text)"));
}

TEST(Events, TakeOnlyTheFailingThreadOfACrash) {
  EXPECT_THAT(Outlines(R"(Fatal Python error: Segmentation fault

Thread 0x00007f01 (most recent call first):
  File "idle.py", line 1 in wait

Current thread 0x00007f02 (most recent call first):
  File "inner.py", line 2 in run
  File "outer.py", line 3 in main)"),
              ElementsAre("Fatal Python error: Segmentation fault <- outer.py:main, inner.py:run"));
}

TEST(Events, GiveAPySpyDumpItsProcess) {
  const std::string_view log = R"(Process 81: sglang::scheduler_TP1
Python v3.12.1 (/usr/bin/python3)

Thread 81 (idle): "MainThread"
    wait (lock.py:5)
    build (jit.py:9))";
  EXPECT_THAT(Outlines(log), ElementsAre(R"(Thread 81 (idle): "MainThread" <- jit.py:build, lock.py:wait)"));
  EXPECT_EQ(EventsOf(log)[0].process_id.rank, 1);
}

TEST(Events, KeepADumpOutOfAnotherProcesssTraceback) {
  EXPECT_THAT(Outlines(R"((A pid=1) Traceback (most recent call last):
(A pid=1)   File "a.py", line 1, in f
Process 81: sglang::scheduler_TP1
Thread 81 (idle): "MainThread"
    wait (lock.py:5)
(A pid=1) KeyError: 1)"),
              ElementsAre("KeyError: 1 <- a.py:f", R"(Thread 81 (idle): "MainThread" <- lock.py:wait)"));
}

TEST(Events, HaveNoFrameThatNamesNothing) {
  EXPECT_THAT(Outlines("*** SIGSEGV received at time=1 on cpu 0 ***\nPC: @     0x7f00  (unknown)  (unknown)"),
              ElementsAre("*** SIGSEGV received at time=1 on cpu 0 ***"));
}

TEST(Events, HeadATerminateWithItsReason) {
  EXPECT_THAT(Outlines(R"(terminate called after throwing an instance of 'c10::Error'
  what():  no good
frame #0: inner() + 0x1 (0x7f00 in /a.so)
frame #1: outer() + 0x2 (0x7f00 in /b.so))"),
              ElementsAre("what():  no good <- /b.so:outer(), /a.so:inner()"));
}

TEST(Events, JoinACannBlockToItsException) {
  const std::vector<Event> events = EventsOf(R"(RuntimeError: call aclnnAdd failed
EL0004: [PID: 81] Failed to allocate memory.
        TraceBack (most recent call last):
#### KernelLaunch failed: add.o
[ERROR] 2025-01-02-03:04:05 (PID:81, Device:6, RankID:-1) ERR01100 OPS call acl api failed)");
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(events[0].lines.size(), 5);
  EXPECT_EQ(events[0].process_id.device, 6);
  EXPECT_EQ(events[0].process_id.rank, std::nullopt);
}

TEST(Events, KeepBothEndsOfAnEndlessTraceback) {
  std::string log = "Traceback (most recent call last):\n";
  for (int depth = 0; depth < 5000; ++depth) log += "  File \"a.py\", line 1, in f" + std::to_string(depth) + "\n";
  const Event event = EventsOf(log + "RecursionError: deep").at(0);
  EXPECT_LT(event.frames.size(), 200);
  EXPECT_EQ(event.frames.front().text, "a.py:f0");
  EXPECT_EQ(event.frames.back().text, "a.py:f4999");
}

}  // namespace
}  // namespace inferdiag::core
