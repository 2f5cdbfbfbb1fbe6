#include "hardware/device_names.h"

#include <gtest/gtest.h>

#include "catalog/catalog_builder.h"

namespace inferdiag::core {
namespace {

NormalizedName Normalized(std::string_view name) {
  return DeviceNameNormalizer(BuiltInCatalog()->launch_rules().hardware().vendors()).Normalize(name);
}

TEST(DeviceNames, SpellingsOfOneDeviceShareAKey) {
  for (const std::string_view name : {"NVIDIA GeForce RTX 4090 D", "rtx4090d", "RTX_4090-D 24 GB"}) {
    EXPECT_EQ(Normalized(name).key, "4090d") << name;
    EXPECT_EQ(Normalized(name).vendor, "nvidia") << name;
  }
}

TEST(DeviceNames, TheFormFactorAndTheSizeAreSplitOff) {
  const NormalizedName name = Normalized("NVIDIA A100-SXM4-80GB");
  EXPECT_EQ(name.key, "a100sxm4");
  EXPECT_EQ(name.short_key, "a100");
  EXPECT_EQ(name.memory_gib, 80);
}

TEST(DeviceNames, TheQuickTestNeverRulesOutTheRightName) {
  for (const std::string_view name : {"NVIDIA A100-SXM4-80GB", "Ascend 910B3", "昇腾910B", "sm_10.0", "A10 G", "T4"}) {
    EXPECT_TRUE(MayHaveKey(name, Normalized(name).key)) << name;
  }
  EXPECT_FALSE(MayHaveKey("NVIDIA A100", "4090"));
  EXPECT_FALSE(MayHaveKey("4T", "t4"));
}

}  // namespace
}  // namespace inferdiag::core
