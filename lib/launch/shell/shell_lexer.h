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
  std::vector<Word> items;  // One item, unless the variable is an array.
  bool known = true;
  bool exported = false;
  size_t depth = 0;  // The nesting depth of the block that assigned the variable.
};
using ShellVariables = NameMap<ShellVariable>;

// Shell text, with its file name and first line for errors and evidence.
struct ShellText {
  std::string_view name;
  std::string_view text;
  int64_t line;
};

// Splits shell text into words and operators, and expands the variables that are known. With ARGS="-tp 2":
//
//   vllm serve "$(cat name)" $ARGS --port ${PORT:-8000} > log 2>&1 &
//
//   vllm, serve    words
//   $(cat name)    an unresolved word: the lexer never runs a command
//   -tp, 2         two words, because $ARGS has no quotes
//   --port, 8000   PORT is not set, so the default is used
//   &              an operator; the redirections before it are skipped
class ShellLexer {
 public:
  // If `variables` is null, only quotes and backslashes are special. `expanded_bytes` is shared by all the nested
  // scripts of a file, so that one limit covers them all.
  ShellLexer(const ShellText& source, const ShellVariables* variables, size_t& expanded_bytes)
      : name_(source.name),
        text_(source.text),
        line_(source.line),
        variables_(variables),
        expanded_bytes_(expanded_bytes) {
    CountExpandedBytes(text_.size());
  }

  // Skips spaces, comments and redirections. Returns false at the end of the text.
  bool SkipToToken();
  // Takes an operator such as ";", "&&", a line feed or a whole "((...))". Returns empty text if a word comes next.
  std::string_view TakeOperator();
  // Takes one word of the text. With `split`, an unquoted variable can turn it into several words, or none.
  std::vector<Word> TakeWord(bool split);

  std::string_view rest() const { return text_.substr(at_); }
  size_t offset() const { return at_; }
  // Throws an error with the current line number.
  [[noreturn]] void Fail(std::string_view cause) const { Fail(line_, cause); }

 private:
  struct PartialWord {
    // The position in `text` of an expansion whose value is unknown.
    struct Unresolved {
      size_t begin;
      size_t size;
      bool quoted;
    };

    std::string text;  // Has a NUL wherever an expansion splits the word.
    bool split = false;
    bool quoted = false;
    bool expanded = false;
    bool has_placeholder = false;
    bool resolved = true;
    std::vector<Unresolved> unresolved;

    std::string Written() const;
  };

  std::string_view Take(size_t count);
  bool SkipContinuation();
  bool SkipRedirection();
  void SkipHereDocuments();
  void TakePiece(PartialWord& partial);
  std::vector<Word> FinishWord(const PartialWord& partial, std::string_view written, int64_t line);
  void TakeDoubleQuoted(PartialWord& partial);
  void TakeExpansion(PartialWord& partial, bool quoted);
  std::optional<std::string> ValueOf(std::string_view expansion) const;
  std::optional<std::vector<Word>> TakeWholeArray();
  void CountExpandedBytes(size_t bytes);
  [[noreturn]] void Fail(int64_t line, std::string_view cause) const;

  std::string_view name_;
  std::string_view text_;
  size_t at_ = 0;
  int64_t line_;
  const ShellVariables* variables_;
  std::vector<std::string> here_document_ends_;
  size_t& expanded_bytes_;
};

// Splits at spaces and honours quotes, but expands nothing. Compose splits a command in this way.
std::vector<Word> SplitWords(std::string_view name, std::string_view text, int64_t line);

}  // namespace inferdiag::core
