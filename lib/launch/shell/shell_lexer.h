#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "launch/shell/word.h"

namespace inferdiag::core {

struct ShellVariable {
  std::vector<Word> items;  // One, unless it is an array.
  bool known = true;
  bool exported = false;
  size_t depth = 0;  // Of the block that assigned it.
};
using ShellVariables = NameMap<ShellVariable>;

// Where a text is, for errors and evidence.
struct ShellText {
  std::string_view name;
  std::string_view text;
  int64_t line;
};

// Splits shell text into words and operators. Nothing is run: what only running could tell stays unresolved.
class ShellLexer {
 public:
  // Without `variables`, a $ is ordinary text. `expanded_bytes` counts towards one limit for all the shells of a file.
  ShellLexer(const ShellText& source, const ShellVariables* variables, size_t& expanded_bytes)
      : name_(source.name),
        text_(source.text),
        line_(source.line),
        variables_(variables),
        expanded_bytes_(expanded_bytes) {
    Spend(text_.size());
  }

  // Passes over blanks, comments and redirections. False at the end of the text.
  bool SkipToToken();
  // Such as ";", "&&", a line feed or a whole "((...))"; empty, and nothing is taken, if a word comes next.
  std::string_view TakeOperator();
  // One written word, which expansion may turn into several or none.
  std::vector<Word> TakeWord(bool split);

  std::string_view rest() const { return text_.substr(at_); }
  size_t offset() const { return at_; }
  // Throws an error that names the line that it has come to.
  [[noreturn]] void Fail(std::string_view cause) const { Fail(line_, cause); }

 private:
  struct Draft {
    // Where an unresolved expansion stands in the text.
    struct Blank {
      size_t begin;
      size_t size;
      bool quoted;
    };

    std::string text;  // With a NUL wherever expansion splits it.
    bool split = false;
    bool quoted = false;
    bool filled_in = false;
    bool has_placeholder = false;
    bool resolved = true;
    std::vector<Blank> blanks;

    std::string Written() const;
  };

  std::string_view Take(size_t count);
  bool SkipContinuation();
  bool SkipRedirection();
  void SkipHereDocuments();
  void TakePiece(Draft& draft);
  std::vector<Word> WordsOf(const Draft& draft, std::string_view written, int64_t line);
  void TakeDoubleQuoted(Draft& draft);
  void TakeExpansion(Draft& draft, bool quoted);
  std::optional<std::string> ValueOf(std::string_view expansion) const;
  std::optional<std::vector<Word>> TakeWholeArray();
  void Spend(size_t bytes);
  [[noreturn]] void Fail(int64_t line, std::string_view cause) const;

  std::string_view name_;
  std::string_view text_;
  size_t at_ = 0;
  int64_t line_;
  const ShellVariables* variables_;
  std::vector<std::string> here_document_ends_;
  size_t& expanded_bytes_;
};

// Splits by blanks and quotes alone, as Compose does.
std::vector<Word> SplitWords(std::string_view name, std::string_view text, int64_t line);

}  // namespace inferdiag::core
