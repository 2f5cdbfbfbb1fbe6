#include "input/files/file_format.h"

#include <array>
#include <string>

#include "log/lines/decoder.h"

namespace inferdiag::core {
namespace {

using namespace std::string_view_literals;

struct Magic {
  size_t offset;
  std::string_view bytes;
  FileFormat format;
};

FileFormat OuterFormatOf(std::string_view opening) {
  using enum FileFormat::Kind;
  static constexpr auto kMagics = std::to_array<Magic>({
      {0, "\x1F\x8B", {kGzip, "gzip"}},
      {0, "PK\x03\x04", {kArchive, "zip"}},
      {0, "PK\x05\x06", {kArchive, "zip"}},
      {0, "\xFD\x37zXZ", {kArchive, "xz"}},
      {4, "1AY&SY", {kArchive, "bzip2"}},
      {0, "\x28\xB5\x2F\xFD", {kArchive, "zstd"}},
      {0, "\x50\x2A\x4D\x18", {kArchive, "zstd"}},  // As pzstd writes it.
      {257, "ustar\0"sv, {kArchive, "tar"}},
      {257, "ustar  \0"sv, {kArchive, "tar"}},
      {0, "7z\xBC\xAF", {kUnreadable, "7z"}},
      {0, "Rar!\x1A", {kUnreadable, "RAR"}},
      {0, "PK\x07\x08", {kUnreadable, "split zip"}},
      {0, "\x04\x22\x4D\x18", {kUnreadable, "LZ4"}},
      {0, "\x1F\x9D", {kUnreadable, "compress"}},
      {0, "\x5D\0\0"sv, {kUnreadable, "LZMA"}},
      {0, "LZIP\x01", {kUnreadable, "lzip"}},
      {0, "\x89LZO", {kUnreadable, "lzop"}},
      {0, "LPKSHHRH", {kUnreadable, "systemd journal"}},
      {0, "PAR1\x15", {kUnreadable, "Parquet"}},
      {0, "SQLite format 3\0"sv, {kUnreadable, "SQLite"}},
      {0, "\xD0\xCF\x11\xE0", {kUnreadable, "Office"}},
      {0, "%PDF-", {kUnreadable, "PDF"}},
      {0, "\x89PNG", {kUnreadable, "PNG"}},
      {0, "\xFF\xD8\xFF", {kUnreadable, "JPEG"}},
      {0, "GIF89a", {kUnreadable, "GIF"}},
      {8, "WEBPVP8", {kUnreadable, "WebP"}},
      {0, "\177ELF", {kUnreadable, "ELF"}},
  });
  for (const Magic& magic : kMagics) {
    if (opening.size() > magic.offset && opening.substr(magic.offset).starts_with(magic.bytes)) return magic.format;
  }
  return {};
}

}  // namespace

FileFormat FormatOf(std::string_view opening) {
  constexpr size_t kTarHeaderBytes = 512;
  constexpr size_t kStepBytes = 64;
  const FileFormat outer = OuterFormatOf(opening);
  if (outer.kind != FileFormat::Kind::kGzip) return outer;
  opening = opening.substr(0, FileFormat::kOpeningBytes);
  std::string inner;
  Decoder decoder;
  for (size_t at = 0; at < opening.size() && inner.size() < kTarHeaderBytes; at += kStepBytes) {
    decoder.Feed(opening.substr(at, kStepBytes), [&](std::string_view text) { inner += text; });
  }
  return OuterFormatOf(inner).kind == FileFormat::Kind::kText ? outer : FileFormat{FileFormat::Kind::kArchive, "gzip"};
}

}  // namespace inferdiag::core
