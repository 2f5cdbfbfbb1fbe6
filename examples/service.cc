// A service that checks its launch before it loads anything. Usage: service MODEL [VLLM OPTION]...
#include <inferdiag/inferdiag.hpp>
#include <iostream>
#include <string>
#include <vector>

namespace {

// Returns float16 if any device is known to lack bfloat16. Otherwise "auto" keeps the checkpoint's own type.
std::string ChooseDtype() {
  for (const inferdiag::Device& device : inferdiag::Devices().devices()) {
    if (!device.name.empty() && inferdiag::Compat({device.name, "bfloat16"}).verdict() == "unsupported")
      return "float16";
  }
  return "auto";
}

// Adds the dtype for this machine to the command. Returns false if the command cannot work.
bool Prepare(std::vector<std::string>& command) try {
  command.insert(command.begin() + 3, {"--dtype", ChooseDtype()});
  const inferdiag::Report report = inferdiag::Preflight({command});
  if (report.verdict() == "warn" || report.verdict() == "fail") std::cerr << report.Render();
  return report.verdict() != "fail";
} catch (const inferdiag::Error& error) {
  // If the check itself fails, the service still starts.
  std::cerr << "not checked: " << error.what() << '\n';
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  std::vector<std::string> command = {"vllm", "serve"};
  command.insert(command.end(), argv + 1, argv + argc);
  if (!Prepare(command)) return 1;

  // A real service would start its engine here.
  std::cout << "starting:";
  for (const std::string& word : command) std::cout << ' ' << word;
  std::cout << '\n';
}
