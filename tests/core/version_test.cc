#include "base/version.h"

#include <gtest/gtest.h>

namespace inferdiag::core {
namespace {

Version V(std::string_view text) { return Version::Parse(text).value(); }

TEST(Version, OrdersStagesAndPostReleases) {
  const std::vector<std::string_view> ascending = {"0.5.3",     "0.5.3.post1", "0.5.4a1", "0.5.4rc1",
                                                   "0.5.4.RC2", "v0.5.4",      "0.10"};
  for (size_t at = 1; at < ascending.size(); ++at)
    EXPECT_TRUE(V(ascending[at - 1]) < V(ascending[at])) << ascending[at];
  EXPECT_TRUE(V("2.3.0+cu121") == V("2.3"));
  EXPECT_FALSE(Version::Parse("main"));
}

TEST(Version, ReadsAsFarAsItCan) {
  EXPECT_TRUE(V("V1.2-beta3") == V("1.2b3"));
  EXPECT_TRUE(V("1.2rc1_POST2") == V("1.2.0rc1.post2"));
  EXPECT_TRUE(V("1.2.3.4.5") == V("1.2.3.4"));
  for (const std::string_view odd : {"1.2.", "1.2.post", "1.2.r1", "1.2.99999999999999999999"})
    EXPECT_TRUE(V(odd) == V("1.2")) << odd;
  for (const std::string_view none : {"", "v", ".1", "-1"}) EXPECT_FALSE(Version::Parse(none)) << none;
}

TEST(Version, KnowsADevelopmentBuild) {
  EXPECT_TRUE(V("0.9.2.dev14+g1a2b3c").is_development());
  EXPECT_FALSE(V("0.9.2+cu126").is_development());
}

TEST(VersionRange, HoldsAllItsBounds) {
  const VersionRange range = VersionRange::Parse(">=0.5, <0.6, !=0.5.2").value();
  EXPECT_TRUE(range.Contains(V("0.5")));
  EXPECT_TRUE(range.Contains(V("0.5.3")));
  for (const std::string_view outside : {"0.4.9", "0.5.2", "0.6"}) EXPECT_FALSE(range.Contains(V(outside))) << outside;
  EXPECT_FALSE(VersionRange::Parse("=>1"));
}

}  // namespace
}  // namespace inferdiag::core
