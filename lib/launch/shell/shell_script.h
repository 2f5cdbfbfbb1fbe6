#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>
#include <vector>

#include "launch/shell/shell_lexer.h"

namespace inferdiag::core {

// A command of a script, with the state of the shell at that point.
struct ShellCommand {
  std::vector<Word> words;  // Including any NAME=value in front.
  const ShellVariables& variables;
  std::string directory;  // The directory after any `cd`. It contains a $ if it is unknown.
  bool conditional;       // The command may not run, as inside an `if`.
  bool after_source;      // An earlier `source` of an unknown file may have set any variable.
  // The text of the script before and after the command.
  std::string_view before;
  std::string_view after;
};

// Calls `take` for each command of a script. It tracks assignments, `export` and `cd`, but never runs anything:
//
//   export NCCL_DEBUG=INFO
//   MODEL=/models/qwen
//   TP=2
//   if [ -n "$BIG" ]; then TP=8; fi
//   vllm serve $MODEL -tp $TP
//
// The last command gets the words `vllm serve /models/qwen -tp $TP`. $TP stays unresolved, because a variable that is
// assigned inside a branch or a loop is unknown afterwards.
void ReadScript(const ShellText& script, ShellVariables variables, size_t& expanded_bytes,
                absl::FunctionRef<void(const ShellCommand&)> take);

std::vector<Option> ExportedVariables(const ShellVariables& variables);
ShellVariables VariablesOf(const std::vector<Option>& environment);

}  // namespace inferdiag::core
