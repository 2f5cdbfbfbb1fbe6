#include "launch/launch_writer.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "facts/launch_syntax.h"
#include "launch/arguments.h"
#include "launch/shell/shell_lexer.h"
#include "secrets/secrets.h"

namespace inferdiag::core {
namespace {

constexpr std::string_view kOfContainer = "container:";

bool IsDockerCommand(const Launch& launch) { return launch.container && !launch.container->runner.empty(); }

// In the place of the first that it replaces, or else at the end.
template <typename Replaces>
void Put(std::optional<Option> option, std::vector<Option>& options, Replaces replaces) {
  const auto place = std::ranges::find_if(options, replaces) - options.begin();
  std::erase_if(options, replaces);
  if (option) options.insert(options.begin() + place, *std::move(option));
}

void PutNamed(const Option& option, bool set, std::vector<Option>& options) {
  Put(set ? std::optional(option) : std::nullopt, options, [&](const Option& it) { return it.name == option.name; });
}

void PutInContainer(const Option& variable, bool set, Container& container) {
  const Option option{"env", WordOf(variable.name + "=" + variable.value.text), "-e " + variable.written};
  Put(set ? std::optional(option) : std::nullopt, container.options, [&](const Option& it) {
    return it.name == "env" && it.value.text.substr(0, it.value.text.find('=')) == variable.name;
  });
}

bool ApplyVariable(const Option& variable, bool set, bool of_container, Launch& launch) {
  const bool scripted = IsDockerCommand(launch) && !launch.container->shell.empty();
  if (!set && scripted && launch.container->script_before.find(variable.name) != std::string::npos) return false;
  // Leaving it out of the command would not take it out of the shell or the file that set it.
  if (!set && !IsDockerCommand(launch) && launch.form != Launch::Form::kCommand) return false;
  const bool to_container = IsDockerCommand(launch) && (of_container || !scripted || !set);
  if (to_container) PutInContainer(variable, set, *launch.container);
  PutNamed(variable, set && !to_container, launch.variables);
  return true;
}

bool ApplyPositional(const Word& value, Launch& launch) {
  const Option positional{launch.engine->positional, value, value.written};
  PutNamed(positional, false, launch.arguments);
  launch.arguments.insert(launch.arguments.begin(), positional);
  return !positional.name.empty();
}

bool Apply(std::string_view setting, bool set, Launch& launch) {
  const bool of_container = setting.starts_with(kOfContainer);
  if (of_container && !IsDockerCommand(launch)) return false;
  const std::vector<Word> words = SplitWords("", setting.substr(of_container ? kOfContainer.size() : 0), 0);
  if (words.empty()) return false;
  if (set && words.size() == 2 && words.front().text == "--") return ApplyPositional(words.back(), launch);
  if (!words.front().text.starts_with('-')) {
    const Word assignment = set ? words.front() : WordOf(words.front().text + "=");
    return LengthOfAssignedName(assignment.text) > 0 &&
           ApplyVariable(VariableOf(assignment), set, of_container, launch);
  }
  if (of_container) {
    std::span<const Word> rest = words;
    for (const Option& option : TakeDockerOptions(rest)) {
      const bool repeats = option.name == "device" || option.name == "volume";
      Put(set ? std::optional(option) : std::nullopt, launch.container->options,
          [&](const Option& it) { return it.name == option.name && (!repeats || it.value.text == option.value.text); });
    }
    return true;
  }
  for (const Option& flag : ReadArguments(words, *launch.engine)) {
    const auto known = launch.engine->flags->find(flag.name.substr(0, flag.name.find('.')));
    if (known == launch.engine->flags->end()) {
      if (set) return false;
    } else if (set && known->second != Engine::Arity::kNone && flag.written == words.front().text &&
               flag.value.text == "true" && !flag.name.starts_with("enable_")) {
      return false;
    }
    PutNamed(flag, set, launch.arguments);
  }
  return true;
}

bool NeedsItsDirectory(const Launch& launch) {
  const auto is_relative = [&](const Option& it) {
    const bool names_file =
        it.name == launch.engine->positional || it.name == launch.engine->config_flag || it.name == "model";
    return it.value.text.starts_with('.') || (names_file && it.value.text.find_first_of("/~$") != 0);
  };
  return !launch.directory.empty() && launch.directory.find('$') == std::string::npos &&
         std::ranges::any_of(launch.arguments, is_relative);
}

template <typename Items>
void Write(const Items& items, size_t skipped, std::vector<std::string>& parts) {
  for (size_t at = skipped; at < items.size(); ++at) parts.push_back(items[at].written);
}

// A command gets shared, and runs as well with these left in the environment.
void WriteVariables(const std::vector<Option>& variables, std::vector<std::string>& parts) {
  std::vector<Option> last_of_each;
  for (const Option& variable : variables) {
    const bool passes_through = variable.written == variable.name + "=$" + variable.name;
    PutNamed(variable, !IsSecretName(variable.name) && !passes_through, last_of_each);
  }
  Write(last_of_each, 0, parts);
}

}  // namespace

std::optional<Launch> Amended(Launch launch, const std::vector<std::string>& sets,
                              const std::vector<std::string>& unsets) {
  if (launch.engine == nullptr || launch.program.empty() || (sets.empty() && unsets.empty())) return std::nullopt;
  for (const std::vector<std::string>* settings : {&unsets, &sets}) {
    for (const std::string& setting : *settings) {
      if (!Apply(setting, settings == &sets, launch)) return std::nullopt;
    }
  }
  return launch;
}

bool IsPlain(const Launch& launch) {
  constexpr size_t kMostProgramWords = 4;
  static const auto& python_or_engine = *new Pattern(R"((?:.*/)?(?:python[\d.]*|exec|env)|-[um])");
  // Substitutions, control characters, and the marks that reorder text.
  static const auto& acts =
      *new Pattern(R"(`|\$\(|[\x00-\x1f\x7f]|\xC2[\x80-\x9F]|\xE2\x80[\xA8-\xAE]|\xE2\x81[\xA6-\xA9])");
  const auto is_plain = [](const Option& option) { return !option.name.empty() && option.value.resolved; };
  const auto belongs = [&](const Word& word) {
    return word.resolved && (python_or_engine.MatchesAllOf(word.text) ||
                             word.text.find(launch.engine->id) != std::string::npos || &word == &launch.program.back());
  };
  return std::ranges::all_of(launch.arguments, is_plain) && launch.program.size() <= kMostProgramWords &&
         std::ranges::all_of(launch.program, belongs) && !acts.OccursIn(CommandOf(launch)) &&
         (!launch.container || Trim(launch.container->script_before + launch.container->script_after).empty());
}

std::string CommandWithoutSecrets(Launch launch) {
  for (Option& flag : launch.arguments) {
    if (!IsSecretName(flag.name)) continue;
    std::erase_if(flag.name, [](char byte) { return !absl::ascii_isalnum(byte) && byte != '_'; });
    flag.written =
        flag.written.substr(0, flag.written.find_first_of(" =")) + " \"$" + absl::AsciiStrToUpper(flag.name) + '"';
  }
  for (const Option& variable : launch.Environment()) {
    if (!IsSecretName(variable.name)) continue;
    PutNamed(variable, false, launch.variables);
    if (launch.container)
      PutInContainer({variable.name, WordOf("$" + variable.name), variable.name}, true, *launch.container);
  }
  const std::string command = CommandOf(launch);
  return FindSecrets(command).empty() ? command : "";
}

std::string CommandOf(const Launch& launch) {
  const bool docker = IsDockerCommand(launch);
  const bool scripted = docker && !launch.container->shell.empty();
  std::vector<std::string> engine;
  if (scripted) {
    std::vector<Option> inline_only = launch.variables;
    std::erase_if(inline_only, [&](const Option& variable) {
      return launch.container->script_before.find(variable.written) != std::string::npos;
    });
    Write(inline_only, 0, engine);
  } else if (!docker) {
    if (NeedsItsDirectory(launch)) engine.push_back("cd " + WrittenPath(launch.directory) + " &&");
    WriteVariables(launch.Environment(), engine);
  } else if (!launch.variables.empty()) {
    engine.emplace_back("env");
    Write(launch.variables, 0, engine);
  }
  Write(launch.program, docker && !scripted ? launch.container->entry_words : 0, engine);
  Write(launch.arguments, 0, engine);
  if (!docker) return Join(engine, " ");

  const Container& container = *launch.container;
  std::vector<std::string> parts;
  Write(container.runner, 0, parts);
  Write(container.options, 0, parts);
  parts.push_back(container.image.written);
  Write(container.shell, container.entry_words, parts);
  const std::string command = Join(engine, " ");
  parts.push_back(scripted ? ShellWord(container.script_before + command + container.script_after) : command);
  return Join(parts, " ");
}

}  // namespace inferdiag::core
