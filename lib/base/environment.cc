#include "base/environment.h"

#include <unistd.h>

#include "base/files.h"

namespace inferdiag::core {

Environment EnvironmentOfProcess() {
  Environment environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view pair = *entry;
    const size_t cut = pair.find('=');
    if (cut != std::string_view::npos) environment.emplace(pair.substr(0, cut), pair.substr(cut + 1));
  }
  return environment;
}

std::string ValueIn(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

std::string FindProgram(const std::string& name, const Environment& environment,
                        const std::vector<std::string>& folders) {
  const auto runs = [](const std::string& path) { return SizeOfFile(path) && access(path.c_str(), X_OK) == 0; };
  if (name.find('/') != std::string::npos) return runs(name) ? name : "";
  const std::string path = ValueIn(environment, "PATH");
  std::vector<std::string_view> searched = Split(path, ':');
  searched.insert(searched.end(), folders.begin(), folders.end());
  for (const std::string_view folder : searched) {
    // An empty entry means the working directory. Running a program from there is not safe.
    if (!folder.empty() && runs(PathIn(folder, name))) return PathIn(folder, name);
  }
  return "";
}

}  // namespace inferdiag::core
