#include "completion.h"

#include <ostream>
#include <sstream>
#include <vector>

#include "command_names.h"

namespace inferdiag::cli {
namespace {

using CLI::detail::join;

struct Context {
  std::string path;  // The commands that lead here, such as " rules check".
  const CLI::App* command;
};

std::vector<Context> ContextsOf(const CLI::App& program) {
  std::vector<Context> contexts = {{"", &program}};
  for (size_t at = 0; at < contexts.size(); ++at) {
    for (const CLI::App* command : contexts[at].command->get_subcommands({})) {
      contexts.push_back({contexts[at].path + " " + command->get_name(), command});
    }
  }
  return contexts;
}

void WriteForBash(const std::vector<Context>& contexts, std::ostream& script) {
  std::vector<std::string> paths;
  paths.reserve(contexts.size());
  for (const Context& context : contexts) paths.push_back("'" + context.path + "'");
  script << R"sh(_inferdiag() {
  local typed=${COMP_WORDS[COMP_CWORD]} commands= word offered=
  COMPREPLY=()
  for word in "${COMP_WORDS[@]:1:$((COMP_CWORD - 1))}"; do
    [[ $word == -- ]] && return
    case "$commands $word" in )sh"
         << join(paths, " | ") << R"sh() commands+=" $word" ;; esac
  done
  case "$commands:${COMP_WORDS[COMP_CWORD - 1]}:$typed" in
)sh";
  const auto offer = [&](const Context& context, const std::string& pattern, const std::vector<std::string>& words) {
    if (words.empty()) return;
    script << "    '" << context.path << "':" << pattern << ") offered='" << join(words, " ") << "' ;;\n";
  };
  for (const Context& context : contexts) {
    for (const CLI::Option* option : context.command->get_options()) {
      offer(context, option->get_name() + ":*", ChoicesOf(*option));
    }
    offer(context, "*:-*", FlagsOf(*context.command));
    offer(context, "*", CommandsOf(*context.command));
  }
  script << R"sh(  esac
  [[ -z $offered ]] || COMPREPLY=($(compgen -W "$offered" -- "$typed"))
}
complete -o default -F _inferdiag inferdiag
)sh";
}

void WriteForFish(const std::vector<Context>& contexts, std::ostream& script) {
  for (const auto& [path, command] : contexts) {
    const std::string commands = join(CommandsOf(*command), " ");
    std::string condition = path.empty() ? "true" : "__fish_seen_subcommand_from " + command->get_name();
    if (!commands.empty()) condition.append("; and not __fish_seen_subcommand_from ").append(commands);
    const std::string complete = "complete -c inferdiag -n '" + condition + "'";
    if (!commands.empty()) script << complete << " -f -a '" << commands << "'\n";
    for (const CLI::Option* option : command->get_options()) {
      const std::string choices = join(ChoicesOf(*option), " ");
      for (const std::string& name : option->get_lnames()) {
        script << complete << " -l " << name << (option->get_expected_min() > 0 ? " -r" : "");
        if (!choices.empty()) script << " -f -a '" << choices << "'";
        script << '\n';
      }
    }
  }
}

}  // namespace

std::string CompletionFor(std::string_view shell, const CLI::App& program) {
  std::ostringstream script;
  if (shell == "zsh") script << "autoload -U +X bashcompinit && bashcompinit\n";
  (shell == "fish" ? WriteForFish : WriteForBash)(ContextsOf(program), script);
  return script.str();
}

}  // namespace inferdiag::cli
