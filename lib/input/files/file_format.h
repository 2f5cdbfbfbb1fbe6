#pragma once

#include <cstddef>
#include <string_view>

namespace inferdiag::core {

// A file's format, detected from its first bytes. The file's name is not used.
struct FileFormat {
  enum class Kind {
    kText,
    kGzip,     // Compressed text, which can be read as a stream.
    kArchive,  // Anything else that ReadArchive() unpacks.
    kUnreadable,
  };

  static constexpr size_t kOpeningBytes = 4096;

  Kind kind = Kind::kText;
  std::string_view name;
};

// `opening` is the first kOpeningBytes of the file, or the whole file if that is shorter.
FileFormat FormatOf(std::string_view opening);

}  // namespace inferdiag::core
