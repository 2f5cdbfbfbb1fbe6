#include "launch/shell/shell_script.h"

#include <algorithm>
#include <climits>
#include <set>
#include <span>

#include "base/files.h"
#include "base/limits.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool IsDeclaration(std::string_view word) { return IsOneOf(word, {"export", "local", "declare", "readonly"}); }
bool IsAssignment(const Word& word) { return LengthOfAssignedName(word.text) > 0; }

// After such a command, the right side of && is assumed to run.
bool IsSureToSucceed(const Word& program) {
  return IsAssignment(program) || IsDeclaration(program.text) ||
         IsOneOf(program.text, {"cd", "source", ".", "unset", "echo", "mkdir"});
}

// Sourcing these well-known files only changes search paths, so the script's own variables stay known.
bool OnlySetsUpTools(const Word& file) {
  static const auto& usual =
      *new Pattern(R"(activate|conda\.sh|set_?env\.(?:ba)?sh|\.bashrc|/etc/profile|/opt/\S+/env\.sh)");
  return usual.OccursIn(file.text);
}

// Empty unless the text starts with NAME=( or NAME+=.
std::string_view NameInCompoundAssignment(std::string_view text) {
  const std::string_view name = LeadingVariableName(text);
  const std::string_view sign = text.substr(name.size(), 2);
  return sign == "+=" || sign == "=(" ? name : "";
}

class ScriptReader {
 public:
  ScriptReader(const ShellText& script, ShellVariables variables, size_t& expanded_bytes)
      : text_(script.text), variables_(std::move(variables)), lexer_(script, &variables_, expanded_bytes) {}

  void Read(absl::FunctionRef<void(const ShellCommand&)> take) {
    while (lexer_.SkipToToken()) {
      if (variables_.size() > limits::kSettings)
        lexer_.Fail("more variables than the limit of " + std::to_string(limits::kSettings));
      const std::string_view separator = lexer_.TakeOperator();
      if (separator.empty()) {
        ReadWord();
        continue;
      }
      if (separator == "(" && !words_.empty()) functions_.insert(words_.back().text);
      const bool may_fail = !words_.empty() && !IsSureToSucceed(words_.front());
      EndCommand(take);
      after_condition_ = separator == "||" || (separator == "&&" && (may_fail || after_condition_));
      TakeBracket(separator);
    }
    EndCommand(take);
  }

 private:
  void ReadWord() {
    if (words_.empty()) begin_ = lexer_.offset();
    const bool may_assign = words_.empty() || IsDeclaration(words_.front().text) || IsAssignment(words_.back());
    if (const std::string_view name = may_assign ? NameInCompoundAssignment(lexer_.rest()) : ""; !name.empty()) {
      return ReadCompoundAssignment(std::string(name), lexer_.rest()[name.size()] == '+');
    }
    for (Word& word : lexer_.TakeWord(!may_assign || LengthOfAssignedName(lexer_.rest()) == 0)) {
      if (!words_.empty() || !TakeKeyword(word.written)) words_.push_back(std::move(word));
    }
    end_ = lexer_.offset();
  }

  // Reads NAME=(a b), NAME+=(c) or NAME+=text.
  void ReadCompoundAssignment(const std::string& name, bool append) {
    ShellVariable value = append && variables_.contains(name) ? std::move(variables_[name]) : ShellVariable{};
    const std::vector<Word> start = lexer_.TakeWord(false);
    if (lexer_.rest().starts_with('(')) {
      while (lexer_.SkipToToken()) {
        const std::string_view separator = lexer_.TakeOperator();
        if (separator == ")") break;
        if (!separator.empty()) continue;
        for (Word& item : lexer_.TakeWord(true)) value.items.push_back(std::move(item));
      }
    } else if (value.items.size() == 1 && start.size() == 1 && start.front().resolved) {
      value.items.front().text += start.front().text.substr(name.size() + 2);
      value.items.front().written.clear();
    } else {
      value.known = false;
    }
    Assign(name, std::move(value));
  }

  // Tracks the depth of blocks. Returns true if the word is not part of a command. "$" is the prompt of a pasted
  // command.
  bool TakeKeyword(std::string_view word) {
    if (IsOneOf(word, {"if", "while", "until", "for", "case", "{"})) ++depth_;
    if (IsOneOf(word, {"else", "elif", "fi", "done", "esac", "}"})) ForgetBlockVariables();
    if (IsOneOf(word, {"fi", "done", "esac", "}"}) && depth_ > 0) --depth_;
    return IsOneOf(word, {"if", "then", "else", "elif", "fi", "while", "until", "do", "done", "esac", "{", "}", "$"});
  }

  void TakeBracket(std::string_view separator) {
    if (separator.starts_with("((")) {
      ForgetFirstNameIn(separator);
    } else if (separator == "(") {
      ++depth_;
      subshells_.push_back(directory_);
    } else if (separator == ")" && !subshells_.empty()) {
      ForgetBlockVariables();
      depth_ -= depth_ > 0 ? 1 : 0;
      directory_ = subshells_.back();
      subshells_.pop_back();
    } else if (separator == ";;") {
      ForgetBlockVariables();
    }
  }

  // `((i++))`, `let i++` and `for i in ...` change the first variable that they name.
  void ForgetFirstNameIn(std::string_view arithmetic) {
    static const auto& name = *new Pattern(R"((?P<name>[A-Za-z_]\w*))");
    if (const std::optional<Match> match = name.Find(arithmetic))
      Assign(std::string((*match)["name"]), {.known = false});
  }

  // Marks these variables as unknown, after code that may have changed them.
  void Forget(std::set<std::string>& names) {
    for (const std::string& name : std::exchange(names, {})) variables_[name].known = false;
  }

  // At the end of a block, the variables that it assigned become unknown.
  void ForgetBlockVariables() {
    for (; !assigned_in_blocks_.empty(); assigned_in_blocks_.pop_back()) {
      ShellVariable& variable = variables_[assigned_in_blocks_.back()];
      if (variable.depth < depth_) return;
      variable.known = false;
    }
  }

  void Assign(const std::string& name, ShellVariable value) {
    ShellVariable& variable = variables_[name];
    value.exported = value.exported || variable.exported;
    value.known = value.known && !after_condition_;
    value.depth = depth_;
    variable = std::move(value);
    assigned_.insert(name);
    if (depth_ > 0) assigned_in_blocks_.push_back(name);
    if (depth_ > 0 || ever_in_blocks_.contains(name)) {
      ever_in_blocks_.insert(name);
      changed_by_functions_.insert(name);
    }
  }

  void Declare(std::span<const Word> words, bool exported) {
    for (const Word& word : words) {
      if (IsAssignment(word)) {
        Option variable = VariableOf(word);
        variable.value.written = variable.written.substr(variable.name.size() + 1);
        Assign(variable.name, {.items = {variable.value}, .exported = exported});
      } else if (const auto found = variables_.find(word.text); exported && found != variables_.end()) {
        found->second.exported = true;
      }
    }
  }

  // Returns true if the command only changes variables.
  bool ApplyVariableCommand(const std::string& program, std::span<const Word> arguments) {
    if (IsDeclaration(program)) {
      Declare(arguments, program == "export" || std::ranges::count(arguments, "-x", &Word::text) > 0);
    } else if (program == "unset") {
      for (const Word& word : arguments) variables_[word.text] = {.known = false};
    } else if (program == "read") {
      for (const Word& word : arguments) Assign(word.text, {.known = false});
    } else if (IsOneOf(program, {"for", "let"}) && !arguments.empty()) {
      ForgetFirstNameIn(arguments.front().text);
    } else if (IsOneOf(program, {"source", "."}) && !arguments.empty() && !OnlySetsUpTools(arguments.front())) {
      Forget(assigned_);
      after_source_ = true;
    } else {
      return false;
    }
    return true;
  }

  void EndCommand(absl::FunctionRef<void(const ShellCommand&)> take) {
    std::vector<Word> words = std::exchange(words_, {});
    if (std::ranges::all_of(words, IsAssignment)) return Declare(words, false);
    const std::string program = words.front().text;
    const std::span<const Word> arguments = std::span(words).subspan(1);
    if (program == "exit") {
      after_exit_ = after_exit_ || (depth_ == 0 && !after_condition_);
    } else if (program == "cd") {
      const bool known = arguments.size() == 1 && arguments[0].resolved && directory_.size() < PATH_MAX;
      directory_ = known ? PathIn(directory_, arguments[0].text) : "$PWD";
    } else if (!ApplyVariableCommand(program, arguments)) {
      if (functions_.contains(program) && depth_ == 0) Forget(changed_by_functions_);
      take({std::move(words), variables_, directory_, depth_ > subshells_.size() || after_condition_ || after_exit_,
            after_source_, text_.substr(0, begin_), text_.substr(end_)});
    }
  }

  std::string_view text_;
  ShellVariables variables_;
  ShellLexer lexer_;
  std::vector<Word> words_;
  size_t begin_ = 0;
  size_t end_ = 0;
  std::vector<std::string> assigned_in_blocks_;
  std::set<std::string> assigned_;
  std::set<std::string> ever_in_blocks_;
  std::set<std::string> changed_by_functions_;  // Any block may be the body of a function.
  std::set<std::string> functions_;
  std::vector<std::string> subshells_;  // The directory to restore after each open subshell.
  std::string directory_;
  size_t depth_ = 0;
  bool after_condition_ = false;  // The command follows || or &&, and may not run.
  bool after_source_ = false;
  bool after_exit_ = false;
};

}  // namespace

void ReadScript(const ShellText& script, ShellVariables variables, size_t& expanded_bytes,
                absl::FunctionRef<void(const ShellCommand&)> take) {
  ScriptReader(script, std::move(variables), expanded_bytes).Read(take);
}

std::vector<Option> ExportedVariables(const ShellVariables& variables) {
  std::vector<Option> exported;
  for (const auto& [name, variable] : variables) {
    if (!variable.exported) continue;
    Word value = variable.known && variable.items.size() == 1 ? variable.items.front() : WordOf("$" + name);
    if (value.written.empty()) value.written = ShellWord(value.text);
    exported.push_back({name, value, name + "=" + value.written});
  }
  return exported;
}

ShellVariables VariablesOf(const std::vector<Option>& environment) {
  ShellVariables variables;
  for (const Option& variable : environment) variables[variable.name] = {.items = {variable.value}};
  return variables;
}

}  // namespace inferdiag::core
