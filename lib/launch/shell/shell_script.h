#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>
#include <vector>

#include "launch/shell/shell_lexer.h"

namespace inferdiag::core {

// A command of a script, with the state in which it would run.
struct ShellCommand {
  std::vector<Word> words;  // Assignments in front included.
  const ShellVariables& variables;
  std::string directory;  // Where `cd` has gone; it holds a $ if that is not known.
  bool conditional;
  bool after_source;  // A file that was not read may have set any variable.
  // The script round it.
  std::string_view before;
  std::string_view after;
};

// Follows assignments and `export`, and runs nothing. What a branch or a loop assigns is not known after it.
void ReadScript(const ShellText& script, ShellVariables variables, size_t& expanded_bytes,
                absl::FunctionRef<void(const ShellCommand&)> take);

std::vector<Option> ExportedOf(const ShellVariables& variables);
ShellVariables VariablesOf(const std::vector<Option>& environment);

}  // namespace inferdiag::core
