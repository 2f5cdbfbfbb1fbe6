#include <gtest/gtest.h>

#include <fstream>
#include <functional>
#include <future>
#include <latch>
#include <vector>

#include "work.h"

namespace inferdiag::test {
namespace {

void ExpectTheSameOnManyThreads(const std::function<std::string()>& work) {
  constexpr int kThreads = 8;
  std::latch start(kThreads);
  std::vector<std::future<std::string>> results(kThreads);
  for (std::future<std::string>& result : results) {
    result = std::async(std::launch::async, [&] {
      start.arrive_and_wait();
      return work();
    });
  }
  for (const std::future<std::string>& result : results) result.wait();
  const std::string alone = work();
  for (std::future<std::string>& result : results) EXPECT_EQ(result.get(), alone);
}

// The first test, so that nothing has been loaded or compiled yet.
TEST(Threads, ShareTheBuiltInCatalogFromItsFirstUse) {
  ExpectTheSameOnManyThreads([] { return Work(); });
}

TEST(Threads, ShareANewCatalog) {
  const Catalog catalog = Builder().Build();
  ExpectTheSameOnManyThreads([&] { return Work(catalog); });
}

TEST(Threads, ShareAReport) {
  const Report report = Diagnose(kCrash);
  ExpectTheSameOnManyThreads([&] { return report.Render() + report.ToJson() + report.fact("engine").value(); });
}

TEST(Threads, GiveTheSameTriageAsOneThread) {
  std::vector<std::string> paths;
  for (const char letter : std::string_view("abcdefghijklmnop")) {
    paths.push_back(testing::TempDir() + "inferdiag-threads-" + letter);
    std::ofstream(paths.back()) << kCrash;
  }
  EXPECT_EQ(Triager().AddPaths(paths, {.jobs = 8}).Snapshot().ToJson(),
            Triager().AddPaths(paths, {.jobs = 1}).Snapshot().ToJson());
}

}  // namespace
}  // namespace inferdiag::test
