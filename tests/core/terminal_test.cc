#include "render/terminal/terminal.h"

#include <gtest/gtest.h>

namespace inferdiag::core {
namespace {

std::string Wrapped(std::string_view text, size_t width) {
  Terminal terminal({.width = width});
  terminal.Wrap(text, 2);
  return std::move(terminal).Take();
}

TEST(Terminal, EscapesControlCharacters) {
  EXPECT_EQ(Printable("a\x1b]0;x\x07\r\xC2\x9B\xFF错"), R"(a\u001b]0;x\u0007\u000d\u009b�错)");
}

TEST(Terminal, BreaksBetweenWordsButNotInsideCode) {
  EXPECT_EQ(Wrapped("set `--a 1` or less", 9), "set\n  `--a 1`\n  or less");
}

TEST(Terminal, BreaksChineseByWidthAndNeverBeforeAFullStop) { EXPECT_EQ(Wrapped("显存不足。", 8), "显存不\n  足。"); }

}  // namespace
}  // namespace inferdiag::core
