#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "work.h"

namespace inferdiag::test {
namespace {

// The status of a child that ends with 0 if `holds`, and by SIGALRM if it hangs.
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

TEST(Fork, LeavesTheChildAScannerThatIsHalfWay) {
  const std::string log = kCrash;
  const std::string whole = Diagnose(log).ToJson();
  Scanner scanner;
  scanner.Feed(log.substr(0, log.size() / 2));
  const auto finishes = [&] { return scanner.Feed(log.substr(log.size() / 2)).Finish().ToJson() == whole; };
  EXPECT_EQ(InAChild([&] { return finishes() && FindsTheCause({}); }), 0);
  EXPECT_TRUE(finishes());
}

// The child has no thread to finish what that one was doing, or to release what it had locked.
TEST(Fork, MayComeWhileAnotherThreadWorks) {
#ifdef INFERDIAG_SLOWED
  GTEST_SKIP() << "The sanitizer's own allocator may be locked in the child.";
#endif
  constexpr int kRounds = 20;
  for (int round = 0; round < kRounds; ++round) {
    const Catalog catalog = round == 0 ? Catalog() : Builder().Build();
    const std::jthread worker([&] { Work(catalog); });
    // So that the fork meets each stage of the work in one round or another.
    std::this_thread::sleep_for(std::chrono::microseconds(300 * (round * round + 1)));
    ASSERT_EQ(InAChild([&] { return FindsTheCause(catalog); }), 0) << round;
  }
}

}  // namespace
}  // namespace inferdiag::test
