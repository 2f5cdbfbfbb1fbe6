#include "render/markdown/markdown_text.h"

#include <gtest/gtest.h>

namespace inferdiag::core::render::markdown {
namespace {

std::string Words(std::string_view text) { return Line(Prose::Words(text)); }

TEST(Markdown, LeavesPlainWordsAndCodeReadable) {
  EXPECT_EQ(Words("Set `--a 1`, or max_len (2.5 GiB) at a.log:12."), "Set `--a 1`, or max_len (2.5 GiB) at a.log:12.");
}

TEST(Markdown, EscapesMarkup) {
  EXPECT_EQ(Words(R"(<b> ![a](b) *c* _d_ \ # e)"), R"(\<b\> !\[a\](b) \*c\* \_d\_ \\ \# e)");
  EXPECT_EQ(Words("- a"), R"(\- a)");
  EXPECT_EQ(Words("    12. a"), R"(12\. a)");
  EXPECT_EQ(Words("/close"), R"(\/close)");
}

TEST(Markdown, MakesCodeOfWhatGitHubWouldLink) {
  EXPECT_EQ(Words("(@all) #12, GH-3 http://a.example www.a.example :smile: $x$ &lt;"),
            "(`@all`) `#12`, `GH-3` `http://a.example` `www.a.example` `:smile:` `$x$` `&lt`;");
}

TEST(Markdown, KeepsCodeInsideItsBackticks) {
  EXPECT_EQ(Line(Prose::Quote("`a`` <b>")), "``` `a`` <b> ```");
  EXPECT_EQ(Line(Prose::Quote(std::string(300, '`'))).find(std::string(10, '`')), std::string::npos);
  EXPECT_EQ(Words("`a``b`@c"), "`a` `b` `@c`");
  EXPECT_EQ(Cell(Prose::Quote(R"(a\|<b>)")), R"(`a\`\|`<b>`)");
  EXPECT_EQ(Fenced("text", "````\n\r~~~", "  "), "  `````text\n  ````\n  \\u000d~~~\n  `````\n");
}

TEST(Markdown, MakesCodeOnlyOfTextBetweenTwoBackticks) {
  const auto code_in = [](std::string_view text) {
    std::string code;
    const Prose prose = Prose::Words(text);
    for (const Prose::Run& run : prose.runs())
      code += run.kind == Prose::Run::Kind::kCode ? "<" + run.text + ">" : run.text;
    return code;
  };
  EXPECT_EQ(code_in("set `a` or `b"), "set <a> or `b");
  EXPECT_EQ(code_in("``a`` ``"), "`<a>< >`");
}

TEST(Markdown, LinksOnlyToTheWeb) {
  EXPECT_EQ(Line(Prose::Link("https://example.com/a_b#c")), "<https://example.com/a_b#c>");
  EXPECT_EQ(Line(Prose::Link("https://example.com/><b>")), "`https://example.com/><b>`");
  EXPECT_EQ(Line(Prose::Link("javascript:f()")), "`javascript:f()`");
}

}  // namespace
}  // namespace inferdiag::core::render::markdown
