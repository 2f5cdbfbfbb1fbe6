#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inferdiag::core {

bool IsFolder(const std::string& path);
// Nothing unless it is a regular file, or a link to one.
std::optional<int64_t> SizeOfFile(const std::string& path);

// Empty for a bare name.
std::string FolderOf(std::string_view path);
std::string_view NameOfFile(std::string_view path);
// `path` itself if it is absolute or there is no folder.
std::string PathIn(std::string_view folder, std::string_view path);

// In order. Nothing, with errno set, if the folder cannot be read.
std::optional<std::vector<std::string>> AllNamesIn(const std::string& folder);
// The names in a folder but the hidden ones, in order. None if it cannot be read.
std::vector<std::string> NamesIn(const std::string& folder);

// It waits for a pipe to get a writer; the two below do not.
void ReadInChunks(const std::string& path, absl::FunctionRef<void(std::string_view)> take);

// Up to `most` bytes from the start.
std::string ReadStart(const std::string& path, size_t most);

// Refuses a file of more than `most` bytes.
std::string ReadWhole(const std::string& path, size_t most);

}  // namespace inferdiag::core
