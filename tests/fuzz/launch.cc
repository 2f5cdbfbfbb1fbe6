// Fuzzes a command, a script, a Compose file, a manifest or an engine's settings. This uses the internal API, because
// the public one cannot stop a preflight from opening the files that the launch names.

#include "base/error.h"
#include "catalog/catalog_builder.h"
#include "launch/launch_reader.h"
#include "preflight/preflight.h"
#include "support.h"

namespace inferdiag::fuzz {
namespace {

template <typename Read>
void MayRefuse(Read read) {
  try {
    read();
  } catch (const core::Error& error) {
    Require(error.kind() == core::Error::Kind::kBadInput, error.what());
  }
}

}  // namespace

void Try(std::string_view input) {
  const core::LaunchRules& rules = core::BuiltInCatalog()->launch_rules();
  const std::string path = Scratch::Write("launch", input.empty() ? "\n" : input);
  core::Request request;
  request.device = "T4";
  request.launch = path;
  request.may_inspect = false;
  MayRefuse([&] { core::RunPreflight(request, rules); });
  MayRefuse([&] { core::LaunchesInCommand({std::string(input)}, rules.engines()); });
  MayRefuse([&] { core::ReadFlagFile(path, *rules.FindEngine("vllm")); });
}

}  // namespace inferdiag::fuzz
