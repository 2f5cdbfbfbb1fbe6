#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Fills values into the text of a rule. {name} is a value, and [[ ... ]] is left out if a value inside it is missing:
//
//   "the cache holds {have} tokens[[ on card {device}]]"
//     with have=20480 and device=3:  "the cache holds 20480 tokens on card 3"
//     with have=20480 only:          "the cache holds 20480 tokens"
//
// docs/rules.md has the whole syntax.
namespace inferdiag::core {

using Lookup = absl::FunctionRef<std::optional<std::string>(std::string_view name)>;

// Returns nothing if a name outside [[ ]] has no value.
std::optional<std::string> Expand(std::string_view text, Lookup lookup);
// As Expand(), but quotes each value as one word for a POSIX shell.
std::optional<std::string> ExpandCommand(std::string_view text, Lookup lookup);
// Writes <name> in place of each value, as `explain` shows a rule.
std::string Outline(std::string_view text);
// As Expand(), but writes <name> for a required value that is missing.
std::string ExpandOrOutline(std::string_view text, Lookup lookup);

// Every name that the text refers to.
std::vector<std::string> NamesInText(std::string_view text);
// The names outside [[ ]], without which Expand() returns nothing.
std::vector<std::string> RequiredNames(std::string_view text);

}  // namespace inferdiag::core
