#pragma once

#include <string>
#include <string_view>

namespace inferdiag::cli {

// Replaces the file's content. On failure it throws, and the file keeps its old content.
void SaveFile(const std::string& path, std::string_view text);

}  // namespace inferdiag::cli
