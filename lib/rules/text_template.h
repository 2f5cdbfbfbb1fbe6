#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The {name} and [[ ... ]] of a rule's text; docs/rules.md has the syntax.
namespace inferdiag::core {

using Lookup = absl::FunctionRef<std::optional<std::string>(std::string_view name)>;

// Nothing if a name outside [[ ]] has no value.
std::optional<std::string> Expand(std::string_view text, Lookup lookup);
// Likewise, with each value made one word for a POSIX shell.
std::optional<std::string> ExpandCommand(std::string_view text, Lookup lookup);
// With <name> for each value, as `explain` shows a rule.
std::string Outline(std::string_view text);
std::string ExpandOrOutline(std::string_view text, Lookup lookup);

// The names that Expand() cannot do without.
std::vector<std::string> RequiredNames(std::string_view text);

}  // namespace inferdiag::core
