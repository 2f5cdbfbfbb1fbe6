#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "work.h"

namespace inferdiag::test {
namespace {

// Returns the status of a forked child, which exits with 0 if `holds` is true, and is ended by SIGALRM if it hangs.
template <typename Check>
int InAChild(Check holds) {
  constexpr int kPatienceSeconds = 60;
  const pid_t child = fork();
  if (child == 0) {
    alarm(kPatienceSeconds);
    _exit(holds() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

bool FindsTheCause(const Catalog& catalog) {
  return Work(catalog).find(R"("category": "device_memory")") != std::string::npos;
}

TEST(Fork, LetsTheChildContinueAScan) {
  const std::string log = kCrash;
  const std::string whole = Diagnose(log).ToJson();
  Scanner scanner;
  scanner.Feed(log.substr(0, log.size() / 2));
  const auto finishes = [&] { return scanner.Feed(log.substr(log.size() / 2)).Finish().ToJson() == whole; };
  EXPECT_EQ(InAChild([&] { return finishes() && FindsTheCause({}); }), 0);
  EXPECT_TRUE(finishes());
}

// The child does not have the other thread, so nothing finishes that thread's work or releases its locks.
TEST(Fork, MayComeWhileAnotherThreadWorks) {
#ifdef INFERDIAG_SLOWED
  GTEST_SKIP() << "The sanitizer's own allocator may be locked in the child.";
#endif
  constexpr int kRounds = 20;
  for (int round = 0; round < kRounds; ++round) {
    const Catalog catalog = round == 0 ? Catalog() : Builder().Build();
    const std::jthread worker([&] { Work(catalog); });
    // Vary the delay, so that some round forks during each stage of the work.
    std::this_thread::sleep_for(std::chrono::microseconds(300 * (round * round + 1)));
    ASSERT_EQ(InAChild([&] { return FindsTheCause(catalog); }), 0) << round;
  }
}

}  // namespace
}  // namespace inferdiag::test
