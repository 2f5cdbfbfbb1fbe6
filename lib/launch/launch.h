#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.h"
#include "launch/engine.h"
#include "launch/shell/word.h"

namespace inferdiag::core {

// A container in the terms of `docker run`, whatever described it.
struct Container {
  std::vector<Word> runner;     // Such as "sudo docker run"; none for a compose file or a manifest.
  std::vector<Option> options;  // By their long names.
  Word image;
  // If the engine is started by a script: the words before that, and the script round the engine's command.
  std::vector<Word> shell;
  std::string script_before;
  std::string script_after;
  size_t entry_words = 0;  // How many words of the command come from the entry point.

  std::vector<Word> ValuesOf(std::string_view option) const;
  std::vector<Option> Variables() const;
};

// One start of an engine.
struct Launch {
  enum class Form { kCommand, kScript, kDocker, kCompose, kKubernetes, kSettings };

  const Engine* engine = nullptr;  // Null if the command is of no known engine.
  Form form = Form::kCommand;
  std::string file;
  std::vector<Option> variables;  // Beyond the container's. A later one wins.
  std::vector<Word> program;      // Up to the arguments, with wrappers such as nohup.
  std::vector<Option> arguments;
  std::optional<Container> container;
  std::string directory;
  std::vector<std::string> touched;  // Variables that a script changed without exporting, which the caller may have.
  bool inherits = true;              // Whether the caller's other variables are known to reach it.
  bool more_variables = false;       // Whether it may have some that are not shown.
  bool conditional = false;
  bool elsewhere = false;     // On another machine, as behind ssh.
  bool other_python = false;  // With packages other than those on the caller's PATH.

  std::vector<Option> Environment() const;
};
constexpr auto NamesOf(Launch::Form /*unused*/) {
  return EnumNames("command", "script", "docker", "compose", "kubernetes", "settings");
}

// Where the host has what a path of the launch names; empty if that cannot be told.
std::string HostPathOf(const std::string& path, const Launch& launch, const std::string& home);

}  // namespace inferdiag::core
