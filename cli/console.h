#pragma once

#include <unistd.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "inferdiag/inferdiag.hpp"

// The terminal, the locale and the standard streams. The library itself never looks at these.
namespace inferdiag::cli {

inline constexpr std::string_view kStandardInput = "-";

// The value of an environment variable, or an empty view if it is not set.
std::string_view EnvironmentVariable(const char* name);
[[noreturn]] void FailWithErrno(const std::string& place);

// Chooses colour and width to suit the file descriptor `output`.
RenderOptions RenderOptionsFor(Format format, std::optional<bool> mask = {}, int output = STDOUT_FILENO);
Language LanguageOfLocale();
bool InputIsTerminal();

// The name of a path in messages and evidence: "-" becomes "<stdin>".
std::string NameOf(const std::string& path);
// On failure, both throw an error that names the file and the reason.
void Read(const std::string& path, const std::function<void(std::string_view)>& take,
          size_t chunk_bytes = size_t{1} << 16U);
void Print(std::string_view text);

}  // namespace inferdiag::cli
