// When a large allocation fails, the library must return INFERDIAG_OUT_OF_MEMORY, and no exception may cross the C
// boundary. Surviving the failure of a small allocation is best effort, so it is not tested.
//
// This is a program of its own because it replaces operator new.

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <new>

#include "work.h"

namespace {

constexpr size_t kLargeBytes = size_t{64} << 10;
constexpr size_t kAlignment = alignof(std::max_align_t);

// Counts down at each large allocation. The allocation that takes it to 0 fails.
int large_allocations_left = 0;

void* Allocate(size_t size, size_t alignment) {
  if (size >= kLargeBytes && large_allocations_left > 0 && --large_allocations_left == 0) return nullptr;
  return memalign(std::max(alignment, kAlignment), size);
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
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t /*size*/) noexcept { std::free(memory); }

// These two libraries leak what they were building when an allocation fails. A leak in our own code is still found.
// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,readability-identifier-naming): LeakSanitizer calls it by this name.
extern "C" __attribute__((visibility("default"))) const char* __lsan_default_suppressions() {
  return "leak:libre2\nleak:re2::\nleak:^nlohmann::\n";
}

namespace inferdiag::test {
namespace {

// Makes the first large allocation of `call` fail, then the second, and so on, until `call` succeeds with no failure.
// `call` uses the C functions, so an exception that left the library would fail the test.
void ExpectEachFailureIsAnErrorValue(const std::function<inferdiag_status(inferdiag_error**)>& call) {
  ASSERT_EQ(call(nullptr), INFERDIAG_OK);  // Loads the knowledge, which is done only once.
  int reported = 0;
  for (int nth = 1; large_allocations_left == 0; ++nth) {
    inferdiag_error* error = nullptr;
    large_allocations_left = nth;
    const inferdiag_status status = call(&error);
    // Some failures do no harm: std::stable_sort, for example, goes on without its buffer.
    if (status == INFERDIAG_OK) continue;
    ++reported;
    EXPECT_EQ(status, INFERDIAG_OUT_OF_MEMORY);
    EXPECT_STREQ(inferdiag_error_message(error), "out of memory");
    inferdiag_error_free(error);
  }
  large_allocations_left = 0;
  EXPECT_GT(reported, 0);
}

// `json` with a long string in place of the first "LONG".
std::string WithLongText(std::string json) { return json.replace(json.find("LONG"), 4, 2 * kLargeBytes, 'x'); }

constexpr const char* kSavedModel =
    R"({"schema_version": 1, "knowledge_version": "1", "kind": "model", "language": "en", "path": "LONG"})";

TEST(LargeAllocationFailure, InADiagnosis) {
  const std::string log = WithLongText(std::string(R"({"log": "LONG"})") + "\n" + kCrash);
  ExpectEachFailureIsAnErrorValue([&](inferdiag_error** error) {
    inferdiag_report* report = nullptr;
    const inferdiag_status status = inferdiag_diagnose(nullptr, log.data(), log.size(), nullptr, &report, error);
    EXPECT_EQ(report != nullptr, status == INFERDIAG_OK);
    inferdiag_report_free(report);
    return status;
  });
}

TEST(LargeAllocationFailure, InReadingAndRenderingASavedReport) {
  const std::string saved = WithLongText(kSavedModel);
  ExpectEachFailureIsAnErrorValue([&](inferdiag_error** error) {
    inferdiag_report* report = nullptr;
    inferdiag_text* text = nullptr;
    inferdiag_status status = inferdiag_report_from_json("saved", saved.data(), saved.size(), &report, error);
    if (status == INFERDIAG_OK) status = inferdiag_report_render(report, R"({"format": "json"})", &text, error);
    EXPECT_EQ(inferdiag_text_size(text) > 2 * kLargeBytes, status == INFERDIAG_OK);
    inferdiag_text_free(text);
    inferdiag_report_free(report);
    return status;
  });
}

TEST(LargeAllocationFailure, InLoadingLeavesTheCatalogUsable) {
  const std::string expected = Work();
  const Catalog catalog = Builder().Build();
  large_allocations_left = 1;
  try {
    Work(catalog);
    ADD_FAILURE() << "no failure was reported";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), INFERDIAG_OUT_OF_MEMORY);
  }
  large_allocations_left = 0;
  EXPECT_EQ(Work(catalog), expected);
}

}  // namespace
}  // namespace inferdiag::test
