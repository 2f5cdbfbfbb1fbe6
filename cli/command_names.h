#pragma once

#include <CLI/App.hpp>
#include <string>
#include <vector>

// Lists a command's subcommands, options and option values, for completion and for suggestions after a typo.
namespace inferdiag::cli {

inline std::vector<std::string> CommandsOf(const CLI::App& parent) {
  std::vector<std::string> names;
  for (const CLI::App* command : parent.get_subcommands({})) names.push_back(command->get_name());
  return names;
}

inline std::vector<std::string> FlagsOf(const CLI::App& command) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  return flags;
}

// Empty if the option accepts any value. CLI11 exposes the choices only in its help text, as in TEXT:{en,zh}.
inline std::vector<std::string> ChoicesOf(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  if (open == std::string::npos) return {};
  return CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
}

}  // namespace inferdiag::cli
