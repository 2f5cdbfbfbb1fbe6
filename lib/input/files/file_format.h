#pragma once

#include <cstddef>
#include <string_view>

namespace inferdiag::core {

// What a file is, by its first bytes. Its name plays no part.
struct FileFormat {
  enum class Kind {
    kText,
    kGzip,     // Of text, so that it can be read as a stream.
    kArchive,  // Anything else that ReadArchive() unpacks.
    kUnreadable,
  };

  static constexpr size_t kOpeningBytes = 4096;

  Kind kind = Kind::kText;
  std::string_view name;
};

// `opening` has kOpeningBytes, or is the whole file.
FileFormat FormatOf(std::string_view opening);

}  // namespace inferdiag::core
