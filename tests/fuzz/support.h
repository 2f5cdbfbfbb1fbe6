#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>

#include "inferdiag/inferdiag.hpp"

namespace inferdiag::fuzz {

// Each target defines this.
void Try(std::string_view input);

inline void Require(bool holds, std::string_view what) {
  if (holds) return;
  std::cerr << "does not hold: " << what << '\n';
  std::abort();
}

// One input stands for several files. seeds.py joins them with the same mark.
template <size_t kCount>
std::array<std::string_view, kCount> Parts(std::string_view input) {
  constexpr std::string_view kMark = "\n=8<=\n";
  std::array<std::string_view, kCount> parts;
  for (std::string_view& part : parts) {
    part = input.substr(0, input.find(kMark));
    input.remove_prefix(std::min(input.size(), part.size() + kMark.size()));
  }
  return parts;
}

// The only place on disk that a target may use.
class Scratch {
 public:
  static const std::string& Folder() {
    static const Scratch scratch;
    return scratch.folder_;
  }

  // Gives the file's path. With no content, there is no such file.
  static std::string Write(const std::string& name, std::string_view content) {
    std::string path = Folder() + "/" + name;
    std::filesystem::remove(path);
    if (!content.empty()) std::ofstream(path, std::ios::binary) << content;
    return path;
  }

 private:
  Scratch() { Require(mkdtemp(folder_.data()) != nullptr, "a temporary folder can be made"); }
  ~Scratch() { std::filesystem::remove_all(folder_); }

  std::string folder_ = std::filesystem::temp_directory_path() / "inferdiag-fuzz-XXXXXX";
};

// Reading the JSON back also shows that it is valid, and UTF-8.
inline void RequireSound(const Report& report) {
  const std::string json = report.ToJson();
  try {
    Require(Report::FromJson(json).Render({.format = Format::kJson, .mask = false}) == json,
            "a saved report is read back as it was");
  } catch (const Error& error) {
    Require(false, error.what());
  }
  Require(report.Render().find('\x1b') == std::string::npos, "no input can drive the terminal");
  Require(report.Render({Format::kSummary}).size() <= 4096, "a summary fits a termination log");
  Require(!report.Render({Format::kMarkdown}).empty(), "there is a page to share");
  Require(report.Render({Format::kHtml}).find("<fuzz>") == std::string::npos, "no input becomes markup");
}

}  // namespace inferdiag::fuzz
