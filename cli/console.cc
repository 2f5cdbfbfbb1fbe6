#include "console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

namespace inferdiag::cli {
namespace {

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

std::string_view EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void FailWithErrno(const std::string& place) { throw std::system_error(errno, std::generic_category(), place); }

RenderOptions RenderOptionsFor(Format format, std::optional<bool> mask, int output) {
  RenderOptions options{.format = format, .mask = mask};
  if (isatty(output) == 0) return options;
  options.color = EnvironmentVariable("NO_COLOR").empty() && EnvironmentVariable("TERM") != "dumb";
  if (winsize size{}; ioctl(output, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    options.width = std::clamp<int>(size.ws_col, 60, 160);
  }
  return options;
}

Language LanguageOfLocale() {
  // Read the variables instead of calling setlocale(), because containers rarely have the locale installed.
  for (const char* name : {"LC_ALL", "LC_MESSAGES", "LANG"}) {
    if (!EnvironmentVariable(name).empty())
      return EnvironmentVariable(name).starts_with("zh") ? Language::kChinese : Language::kEnglish;
  }
  return Language::kEnglish;
}

bool InputIsTerminal() { return isatty(STDIN_FILENO) != 0; }

std::string NameOf(const std::string& path) { return path == kStandardInput ? "<stdin>" : path; }

void Read(const std::string& path, const std::function<void(std::string_view)>& take, size_t chunk_bytes) {
  const std::unique_ptr<std::FILE, Closer> file(path == kStandardInput ? nullptr : std::fopen(path.c_str(), "rb"));
  if (!file && path != kStandardInput) FailWithErrno(path);
  std::string buffer(chunk_bytes, '\0');
  // read() returns as soon as a pipe has data. fread() would wait for a full buffer.
  while (const ssize_t size = read(file ? fileno(file.get()) : STDIN_FILENO, buffer.data(), buffer.size())) {
    if (size > 0) {
      take({buffer.data(), static_cast<size_t>(size)});
    } else if (errno != EINTR) {
      FailWithErrno(NameOf(path));
    }
  }
}

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    FailWithErrno("standard output");
  }
}

}  // namespace inferdiag::cli
