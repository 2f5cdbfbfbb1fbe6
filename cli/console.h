#pragma once

#include <unistd.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "inferdiag/inferdiag.hpp"

// The process's surroundings, which the library itself never looks at.
namespace inferdiag::cli {

inline constexpr std::string_view kStandardInput = "-";

// Empty if it is not set.
std::string_view Variable(const char* name);
[[noreturn]] void FailWithErrno(const std::string& place);

// Colour and width as the output allows.
RenderOptions RenderOptionsFor(Format format, std::optional<bool> mask = {}, int output = STDOUT_FILENO);
Language LanguageOfLocale();
bool InputIsTerminal();

// How messages and evidence name a path.
std::string NameOf(const std::string& path);
// Both throw an error that names the place and the cause.
void Read(const std::string& path, const std::function<void(std::string_view)>& take,
          size_t chunk_bytes = size_t{1} << 16U);
void Print(std::string_view text);

}  // namespace inferdiag::cli
