#pragma once

#include <string>
#include <string_view>

namespace inferdiag::cli {

// Gives the file this content. If that fails, it throws, and the file has what it had before.
void SaveFile(const std::string& path, std::string_view text);

}  // namespace inferdiag::cli
