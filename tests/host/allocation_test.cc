// A program of its own, since it replaces operator new.

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <new>

#include "work.h"

namespace {

// What runs out: the allocation that takes the last of it fails.
enum class Budget { kNone, kAllocations, kBytes };
Budget budget = Budget::kNone;
int64_t left = 0;
bool ran_out = false;

constexpr size_t kAlignment = alignof(std::max_align_t);

void* Allocate(size_t size, size_t alignment) {
  const bool fails = (budget == Budget::kAllocations && --left == 0) ||
                     (budget == Budget::kBytes && left <= static_cast<int64_t>(size));
  ran_out = ran_out || fails;
  void* memory = fails ? nullptr : memalign(std::max(alignment, kAlignment), size);
  if (budget == Budget::kBytes) left -= static_cast<int64_t>(malloc_usable_size(memory));
  return memory;
}

void Free(void* memory) {
  if (budget == Budget::kBytes) left += static_cast<int64_t>(malloc_usable_size(memory));
  std::free(memory);
}

}  // namespace

void* operator new(size_t size, std::align_val_t alignment) {
  void* memory = Allocate(size, static_cast<size_t>(alignment));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(size_t size) { return operator new (size, std::align_val_t{kAlignment}); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return Allocate(size, kAlignment); }
void* operator new[](size_t size) { return operator new(size); }
void* operator new[](size_t size, const std::nothrow_t& tag) noexcept { return operator new(size, tag); }
void operator delete(void* memory) noexcept { Free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { Free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { Free(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { Free(memory); }
void operator delete[](void* memory) noexcept { Free(memory); }
void operator delete[](void* memory, size_t /*size*/) noexcept { Free(memory); }

// These two libraries lose what they were building when an allocation fails. A leak of our own is still found.
// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,readability-identifier-naming): LeakSanitizer calls it by this name.
extern "C" __attribute__((visibility("default"))) const char* __lsan_default_suppressions() {
  return "leak:libre2\nleak:re2::\nleak:^nlohmann::\n";
}

namespace inferdiag::test {
namespace {

// What `work` gives with that much to spend; nothing if a failure is reported.
std::optional<std::string> Within(Budget kind, int64_t amount, const std::function<std::string()>& work) {
  std::optional<std::string> result;
  left = amount;
  ran_out = false;
  budget = kind;
  try {
    result = work();
  } catch (const Error& error) {
    budget = Budget::kNone;
    EXPECT_EQ(error.status(), INFERDIAG_OUT_OF_MEMORY) << "with " << amount << ": " << error.what();
  } catch (const std::bad_alloc&) {
    // From the C++ header or the test, as no exception leaves the library.
  }
  budget = Budget::kNone;
  return result;
}

// Under a sanitizer, a sample of the points is all that there is time for.
#ifdef INFERDIAG_SLOWED
constexpr int64_t kStep = 37;
#else
constexpr int64_t kStep = 1;
#endif

// Gives `work` more and more, until that is enough. A failure may be made good, as std::stable_sort does, but must
// never change the answer.
void Sweep(Budget kind, const std::function<std::string()>& work, const std::string& expected,
           int64_t (*next)(int64_t)) {
  int reported = 0;
  for (int64_t amount = 1; amount == 1 || ran_out; amount = next(amount)) {
    const std::optional<std::string> result = Within(kind, amount, work);
    ASSERT_EQ(result.value_or(expected), expected) << "with " << amount;
    reported += result ? 0 : 1;
  }
  EXPECT_GT(reported, 0);
  EXPECT_EQ(work(), expected);
}

// Enough to have prefixes and shapes tried all at once, which takes compiling.
std::string ManyForms() {
  std::string log;
  for (size_t size = 1; size < 600; ++size) log.append(size, 'x') += '\n';
  return log;
}

void ExpectEachFailureIsReported(const std::function<std::string()>& work) {
  ASSERT_FALSE(Diagnose(ManyForms()).root_cause());
  Sweep(Budget::kAllocations, work, work(), [](int64_t nth) { return nth + kStep; });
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
  Sweep(
      Budget::kAllocations, [&] { return load(catalog); }, load({}),
      [](int64_t nth) { return nth + nth * kStep / (kStep + 8) + 1; });
}

// RE2's parser does not survive a failure, so the library looks for room first. Only a real shortage shows that.
TEST(AllocationFailure, InCompilingIsFoundBeforehand) {
  const Catalog catalog = Builder().Build();
  const auto work = [](const Catalog& with) {
    return Diagnose(ManyForms(), Language::kEnglish, with).Render() + Work(with);
  };
  Sweep(
      Budget::kBytes, [&] { return work(catalog); }, work({}), [](int64_t bytes) { return bytes + 4000 * kStep; });
}

}  // namespace
}  // namespace inferdiag::test
