// A program of its own, since it replaces operator new.

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <new>

#include "work.h"

namespace {

// The allocation that brings this to 0 fails. It only falls while `counting`.
int64_t countdown = 0;
bool counting = false;

}  // namespace

void* operator new(size_t size) {
  void* memory = counting && --countdown == 0 ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return counting && --countdown == 0 ? nullptr : std::malloc(size);
}
void* operator new[](size_t size) { return operator new(size); }
void* operator new[](size_t size, const std::nothrow_t& tag) noexcept { return operator new(size, tag); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t /*size*/) noexcept { std::free(memory); }

// These two libraries lose what they were building when an allocation fails. A leak of our own is still found.
// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,readability-identifier-naming): LeakSanitizer calls it by this name.
extern "C" __attribute__((visibility("default"))) const char* __lsan_default_suppressions() {
  return "leak:libre2\nleak:re2::\nleak:^nlohmann::\n";
}

namespace inferdiag::test {
namespace {

// What `work` gives if its nth allocation fails; nothing if that is reported.
std::optional<std::string> WithFailure(int64_t nth, const std::function<std::string()>& work) {
  std::optional<std::string> result;
  countdown = nth;
  counting = true;
  try {
    result = work();
  } catch (const Error& error) {
    counting = false;
    EXPECT_EQ(error.status(), INFERDIAG_OUT_OF_MEMORY) << "allocation " << nth << ": " << error.what();
  } catch (const std::bad_alloc&) {
    // From the C++ header or the test, as no exception leaves the library.
  }
  counting = false;
  return result;
}

// Under a sanitizer, a sample of the points is all that there is time for.
#ifdef INFERDIAG_SLOWED
constexpr int64_t kStep = 37;
#else
constexpr int64_t kStep = 1;
#endif

// Fails later and later allocations, until `work` makes fewer than that. A failure may be made good, as
// std::stable_sort does, but must never change the answer.
void Sweep(const std::function<std::string()>& work, const std::string& expected, int64_t (*next)(int64_t)) {
  int reported = 0;
  for (int64_t nth = 1; nth == 1 || countdown <= 0; nth = next(nth)) {
    const std::optional<std::string> result = WithFailure(nth, work);
    ASSERT_EQ(result.value_or(expected), expected) << "allocation " << nth;
    reported += result ? 0 : 1;
  }
  EXPECT_GT(reported, 0);
  EXPECT_EQ(work(), expected);
}

void ExpectEachFailureIsReported(const std::function<std::string()>& work) {
  Sweep(work, work(), [](int64_t nth) { return nth + kStep; });
}

TEST(AllocationFailure, InADiagnosis) {
  ExpectEachFailureIsReported([] {
    Scanner scanner;
    scanner.Feed(kCrash, "a.log").AddEvidence({.exit_status = 1}, "a.log");
    const std::string early = scanner.Snapshot().Render();
    return early + scanner.EndSource("a.log").Finish().ToJson();
  });
}

TEST(AllocationFailure, InExportingAndMerging) {
  Scanner scanner;
  scanner.Feed(kCrash);
  ExpectEachFailureIsReported([&] { return Scanner().Merge(scanner.Export()).Finish().Render(); });
}

TEST(AllocationFailure, InATriage) {
  ExpectEachFailureIsReported([] { return Triager().AddLog("a", kCrash).Snapshot().Render({Format::kHtml}); });
}

TEST(AllocationFailure, InParsing) {
  ExpectEachFailureIsReported([] {
    Parser parser;
    const std::string records = parser.Feed(kCrash);
    return records + parser.Finish();
  });
}

TEST(AllocationFailure, InReadingASavedReport) {
  const std::string saved = Diagnose(kCrash).ToJson();
  ExpectEachFailureIsReported([&] { return Report::FromJson(saved).Render(); });
}

TEST(AllocationFailure, InAQuery) {
  ExpectEachFailureIsReported([] { return Compat({.device = "T4", .dtype = "bf16", .engine = "vllm"}).ToJson(); });
}

TEST(AllocationFailure, InAPreflight) {
  ExpectEachFailureIsReported([] { return Preflight({.command = {"vllm serve m"}, .device = "T4"}).ToJson(); });
}

TEST(AllocationFailure, InReadingRules) {
  ExpectEachFailureIsReported([] {
    Builder().AddJson(R"({"schema": 1, "prefixes": [
        {"id": "acme", "kind": "process", "pattern": "<<(?P<rank>\\d+)>> ", "examples": ["<<1>> hello"]}]})");
    return "";
  });
}

// Loading makes too many allocations to begin again for each.
TEST(AllocationFailure, InLoadingLeavesTheCatalogUsable) {
  const auto load = [](const Catalog& catalog) {
    return Diagnose("a", Language::kEnglish, catalog).Render() +
           Compat({.device = "T4"}, Language::kEnglish, catalog).Render();
  };
  const Catalog catalog = Builder().Build();
  Sweep([&] { return load(catalog); }, load({}), [](int64_t nth) { return nth + nth * kStep / (kStep + 8) + 1; });
  // Now what is compiled on first use.
  Sweep([&] { return Work(catalog); }, Work(), [](int64_t nth) { return nth + 23 * kStep; });
}

}  // namespace
}  // namespace inferdiag::test
