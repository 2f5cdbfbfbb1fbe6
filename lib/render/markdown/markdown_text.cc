#include "render/markdown/markdown_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "match/pattern.h"
#include "render/terminal/terminal.h"

namespace inferdiag::core::render::markdown {
namespace {

// Parsers have a limit on the length of a run of backticks, so a very long run is broken up.
std::string WithShortRuns(std::string_view text) {
  return absl::StrReplaceAll(std::string(text), {{"````````", "```````` "}});
}

// At least `least` backticks, and more than any run of backticks in the text.
std::string Backticks(std::string_view text, size_t least) {
  size_t run = 0;
  for (const char byte : text) {
    run = byte == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string backticks(least, '`');
  return backticks;
}

class Inline {
 public:
  explicit Inline(bool in_cell) : in_cell_(in_cell) {}

  std::string Write(const Prose& prose) && {
    for (const Prose::Run& run : prose.runs()) {
      const std::string text = WithShortRuns(Printable(run.text));
      if (run.kind == Prose::Run::Kind::kWords) {
        Words(text);
      } else if (run.kind == Prose::Run::Kind::kLink) {
        written_.append("<").append(text).append(">");
      } else {
        Code(text);
      }
    }
    return std::string(Trim(written_));
  }

 private:
  // GitHub and GitLab turn some words into links, mentions, references, emoji or formulas, even after a backslash.
  // Such words are written as code, which they leave alone.
  void Words(std::string_view text) {
    static const auto& live = *new Pattern(
        R"((?i)[!-~]*(?:://|www\.|[@`$]|[#!%&~^]\w|\bGH-\d|:[a-z_+-][\w+-]*:|\w\.[a-z]{2,}/|mailto:|xmpp:)[!-~]*)");
    while (const std::optional<Match> match = live.Find(text)) {
      const std::string_view word = Trim(text.substr(match->begin, match->end - match->begin), "(),.;");
      const auto begin = static_cast<size_t>(word.data() - text.data());
      Escaped(text.substr(0, begin));
      Code(word);
      text.remove_prefix(begin + word.size());
    }
    Escaped(text);
  }

  void Escaped(std::string_view text) {
    const auto in_word = [&](size_t at) { return at < text.size() && absl::ascii_isalnum(text[at]); };
    for (size_t at = 0; at < text.size(); ++at) {
      const bool is_special = std::string_view("\\`*_[]<>|~&#").find(text[at]) != std::string_view::npos;
      const bool joins_words = text[at] == '_' && in_word(at - 1) && in_word(at + 1);
      if (is_special && !joins_words) written_ += '\\';
      written_ += text[at];
    }
  }

  void Code(std::string_view text) {
    // Parsers disagree about an escaped "|" in code in a table, so the "|" goes between two pieces of code.
    for (size_t bar = text.find('|'); in_cell_ && bar != std::string_view::npos; bar = text.find('|')) {
      CodeSpan(text.substr(0, bar));
      written_ += "\\|";
      text.remove_prefix(bar + 1);
    }
    CodeSpan(text);
  }

  void CodeSpan(std::string_view text) {
    if (text.empty()) return;
    // Without a space, the backticks of two spans in a row would be read as one run.
    if (written_.ends_with('`')) written_ += ' ';
    const std::string backticks = Backticks(text, 1);
    const std::string_view padding = backticks.size() > 1 ? " " : "";
    written_.append(backticks).append(padding).append(text).append(padding).append(backticks);
  }

  bool in_cell_;
  std::string written_;
};

}  // namespace

std::string Line(const Prose& prose) {
  // Text that would start a list, a horizontal rule or a GitLab quick action.
  static const auto& starts_block = *new Pattern(R"([-+=/:]|\d+[.)](?: |$))");
  std::string line = Inline(false).Write(prose);
  if (starts_block.MatchStartOf(line)) line.insert(line.find_first_not_of("0123456789"), "\\");
  return line;
}

std::string Cell(const Prose& prose) { return Inline(true).Write(prose); }

std::string Fenced(std::string_view language, std::string_view text, std::string_view indent) {
  const std::string lines = WithShortRuns(text);
  const std::string fence = std::string(indent).append(Backticks(lines, 3));
  std::string block = std::string(fence).append(language).append("\n");
  for (const std::string_view line : Split(lines, '\n')) block.append(indent).append(Printable(line)).append("\n");
  return block.append(fence).append("\n");
}

}  // namespace inferdiag::core::render::markdown
