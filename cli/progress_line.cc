#include "progress_line.h"

#include <cstdio>
#include <string>

#include "console.h"

namespace inferdiag::cli {
namespace {

constexpr size_t kBarColumns = 20;
constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

ProgressLine::ProgressLine(Language language)
    : language_(language), visible_(isatty(STDERR_FILENO) != 0 && EnvironmentVariable("TERM") != "dumb") {}

ProgressLine::~ProgressLine() {
  if (visible_) std::fputs(kEraseLine, stderr);
}

void ProgressLine::Show(size_t done, size_t total) const {
  if (!visible_) return;
  std::string bar(kBarColumns * done / total, '=');
  bar.resize(kBarColumns, ' ');
  std::fprintf(stderr, "%s[%s] %zu/%zu %s", kEraseLine, bar.c_str(), done, total,
               language_ == Language::kChinese ? "个文件" : "files");
}

}  // namespace inferdiag::cli
