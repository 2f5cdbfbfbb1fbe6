#include "log/lines/line_splitter.h"

#include <gmock/gmock.h>

#include "base/limits.h"

namespace inferdiag::core {
namespace {

using testing::ElementsAre;

class LineSplitterTest : public testing::TestWithParam<size_t> {
 protected:
  static std::vector<std::string> Lines(std::string_view text) {
    std::vector<std::string> lines;
    const auto keep = [&](const Line& line) {
      lines.push_back(std::to_string(line.number) + ":" + std::string(line.text));
    };
    LineSplitter splitter;
    for (size_t at = 0; at < text.size(); at += GetParam()) splitter.Feed(text.substr(at, GetParam()), keep);
    splitter.Finish(keep);
    return lines;
  }
};

INSTANTIATE_TEST_SUITE_P(ChunkSizes, LineSplitterTest, testing::Values(1, 2, 4096, 1 << 20));

TEST_P(LineSplitterTest, CountsByLineFeeds) {
  EXPECT_THAT(Lines("a\r\n\r\nb\rc\n\nd"), ElementsAre("1:a", "2:", "3:b", "3:c", "4:", "5:d"));
}

TEST_P(LineSplitterTest, GivesALongLineInPiecesAndLosesNothing) {
  const std::string full(limits::kLineBytes, 'x');
  EXPECT_THAT(Lines(full + "\n" + full + "end\nnext"), ElementsAre("1:" + full, "2:" + full, "2:end", "3:next"));
}

}  // namespace
}  // namespace inferdiag::core
