#include <utility>

#include "support.h"

namespace inferdiag::test {
namespace {

// Reuses what was just freed, so that a dangling view shows without a sanitizer too.
void Churn() {
  for (int round = 0; round < 4; ++round) {
    EXPECT_FALSE(Compat({"310P3", "fp8"}).reason().empty());
    EXPECT_TRUE(Diagnose("KeyError: 'another error altogether'\n").root_cause());
  }
}

TEST(Temporaries, LeaveNoAccessorDangling) {
  const std::string log = Traceback("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB");
  const Report kept = Diagnose(log);
  const auto answer = Compat({"T4", "bf16"});

  const auto why = Compat({"T4", "bf16"}).reason();
  const auto part = Compat({"T4", "bf16"}).reason().substr(1);
  const auto verdict = Compat({"T4", "bf16"}).verdict();
  const auto status = Diagnose(log).status();
  const auto id = Diagnose(log).root_cause()->id();
  const auto title = Diagnose(log).root_cause()->title();
  const auto category = Diagnose(log).root_cause()->category();
  const auto fingerprint = Diagnose(log).root_cause()->fingerprint();
  Churn();

  EXPECT_EQ(why, answer.reason());
  EXPECT_EQ(part, answer.reason().substr(1));
  EXPECT_EQ(verdict, answer.verdict());
  EXPECT_EQ(status, "diagnosed");
  EXPECT_EQ(id, "gpu-out-of-memory");
  EXPECT_EQ(title, kept.root_cause()->title());
  EXPECT_EQ(category, "device_memory");
  EXPECT_EQ(fingerprint, kept.root_cause()->fingerprint());
}

template <typename Owner>
concept LendsItsHandle = requires {
  std::declval<Owner>().get();
};
static_assert(LendsItsHandle<const Report&> && !LendsItsHandle<Report>);
static_assert(LendsItsHandle<const Catalog&> && !LendsItsHandle<Catalog>);

TEST(Accessors, GiveNoSecret) {
  const Report report = Diagnose(Traceback("ValueError: password=open5esame was refused"));
  EXPECT_THAT(std::string(report.root_cause()->title()), HasSubstr("password=MASKED_SECRET was"));
  EXPECT_EQ(MaskSecrets("--api-key open5esame"), "--api-key MASKED_SECRET");
}

}  // namespace
}  // namespace inferdiag::test
