#include "model/hub_cache.h"

#include <absl/strings/str_replace.h>

#include <vector>

#include "base/files.h"
#include "base/limits.h"
#include "match/pattern.h"

namespace inferdiag::core {
namespace {

std::string Below(const std::string& folder, std::string_view path) {
  return folder.empty() ? "" : PathIn(folder, path);
}

std::string SnapshotIn(const std::string& cache, const HubModel& model) {
  const std::string repository = PathIn(cache, "models--" + absl::StrReplaceAll(model.id, {{"/", "--"}}));
  std::string revision = model.revision.empty() ? "main" : model.revision;
  if (const std::string reference = PathIn(repository, "refs/" + revision); SizeOfFile(reference)) {
    revision = std::string(Trim(ReadStart(reference, limits::kValueBytes)));
  }
  return PathIn(repository, "snapshots/" + revision);
}

}  // namespace

bool LooksLikeHubId(const std::string& model) {
  static const auto& id = *new Pattern(R"(\w[\w.-]*(?:/\w[\w.-]*)?)");
  return id.MatchesAllOf(model);
}

std::string FindInHubCaches(const HubModel& model, const Environment& environment) {
  const auto variable = [&](std::string_view name) { return ValueIn(environment, name); };
  std::vector<std::string> folders;
  for (const std::string& cache :
       {model.cache, variable("HF_HUB_CACHE"), variable("HUGGINGFACE_HUB_CACHE"), Below(variable("HF_HOME"), "hub"),
        Below(variable("XDG_CACHE_HOME"), "huggingface/hub"), Below(variable("HOME"), ".cache/huggingface/hub")}) {
    if (!cache.empty()) folders.push_back(SnapshotIn(cache, model));
  }
  for (const std::string& cache :
       {model.cache, variable("MODELSCOPE_CACHE"), Below(variable("HOME"), ".cache/modelscope")}) {
    // ModelScope has moved its layout more than once, and may write three underscores for a dot.
    for (const std::string layout : {"hub/models/", "models/", "hub/", ""}) {
      folders.push_back(Below(cache, layout + model.id));
      folders.push_back(Below(cache, layout + absl::StrReplaceAll(model.id, {{".", "___"}})));
    }
  }
  for (const std::string& folder : folders) {
    if (!folder.empty() && SizeOfFile(PathIn(folder, "config.json"))) return folder;
  }
  return "";
}

}  // namespace inferdiag::core
