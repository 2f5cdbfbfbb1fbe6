#include "facts/setup.h"

#include <gmock/gmock.h>

namespace inferdiag::core {
namespace {

Setup SetupWithFact(std::string_view name, const std::string& value, FactPriority priority = FactPriority::kLogged) {
  Observations observations;
  observations.facts.Add(name, {value, priority});
  Setup setup;
  setup.Add(observations, 0, "a.log");
  return setup;
}

TEST(SetupFallback, WinsOnlyWithAHigherPriority) {
  const auto dtype_with = [](FactPriority priority) {
    const auto shared = SetupWithFact("dtype", "shared", priority);
    auto own = SetupWithFact("dtype", "own", FactPriority::kCommand);
    own.FallBackOn(shared);
    EXPECT_EQ(own.Merged().facts().at("dtype").observation.value, own.Fact("dtype"));
    return std::string(own.Fact("dtype").value());
  };
  EXPECT_EQ(dtype_with(FactPriority::kGuess), "own");
  EXPECT_EQ(dtype_with(FactPriority::kCommand), "own");
  EXPECT_EQ(dtype_with(FactPriority::kLogged), "shared");
}

TEST(SetupFallback, GivesTheVersionOfAnEngineThatAnotherSourceNames) {
  const auto shared = SetupWithFact("vllm_version", "0.9.1");
  auto own = SetupWithFact("engine", "vllm");
  EXPECT_EQ(own.Fact("engine_version"), std::nullopt);
  own.FallBackOn(shared);
  EXPECT_EQ(own.Fact("engine_version"), "0.9.1");
  EXPECT_EQ(own.Merged().facts().at("engine_version").observation.value, "0.9.1");
}

}  // namespace
}  // namespace inferdiag::core
