#include "compat/model_facts.h"

#include "base/error.h"
#include "base/files.h"
#include "compat/statements.h"
#include "model/checkpoint.h"
#include "model/hub_cache.h"

namespace inferdiag::core {
namespace {

void GiveCheckpoint(const Checkpoint& checkpoint, Givens& givens) {
  givens.SetNumber("weight_files", checkpoint.weight_files);
  givens.SetNumber("checkpoint_bytes", checkpoint.bytes);
  givens.SetList("model_files", checkpoint.json_files);
  givens.SetList("missing_shards", checkpoint.missing);
  givens.SetList("truncated_shards", checkpoint.truncated);
  givens.SetList("pointer_shards", checkpoint.pointers);
}

std::vector<std::string> ListOf(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> items = Split(text, ',');
  return {items.begin(), items.end()};
}

void GiveNamedModel(const Launch& launch, const Environment& host, const CompatRules& rules, Givens& givens) {
  Deduction deduction(rules, givens);
  const std::string model = deduction.TextOf("model");
  const std::string home = ValueIn(host, "HOME");
  const std::string cache = deduction.TextOf("model_cache");
  const HubModel hub{model, deduction.TextOf("model_revision"), cache.empty() ? "" : HostPathOf(cache, launch, home)};
  if (model.empty()) return;

  const std::string path = HostPathOf(model, launch, home);
  // A single file is GGUF, which holds its own config. Mistral's own layout has no config.json either.
  if (SizeOfFile(path) || (SizeOfFile(PathIn(path, "params.json")) && !SizeOfFile(PathIn(path, "config.json")))) return;
  if (IsFolder(path)) {
    if (!SizeOfFile(PathIn(path, "config.json"))) return givens.Set("model_missing", "config");
    GiveModelAt(path, rules, givens);
    // Another machine's copy may be whole where this one's is not.
    return givens.Set("model_source", launch.elsewhere ? "cache" : "folder");
  }
  if (!LooksLikeHubId(model)) return givens.Set("model_missing", path.empty() ? "" : "path");

  Environment environment = host;
  for (const Option& variable : launch.variables)
    environment[variable.name] = HostPathOf(variable.value.text, launch, home);
  const std::string snapshot = FindInHubCaches(hub, environment);
  if (snapshot.empty()) return givens.Set("model_missing", "hub");
  GiveModelAt(snapshot, rules, givens);
  givens.Set("model_source", "cache");
}

}  // namespace

void GiveModelConfig(const ModelConfig& config, const CompatRules& rules, Givens& givens) {
  for (const auto& [path, text] : config) givens.facts["config." + path] = {Value(text)};
  givens.Set("model_source", "config");
  Deduction deduction(rules, givens);
  const NameMap<double> shares = QuantizedShares(rules.module_groups(), deduction.TextOf("unquantized_modules"),
                                                 deduction["layers"].Integer().value_or(1));
  for (const auto& [group, share] : shares) givens.facts["quantized." + group] = {Value(share)};
}

void GiveModelAt(const std::string& path, const CompatRules& rules, Givens& givens) {
  const bool folder = IsFolder(path);
  GiveModelConfig(ReadModelConfig(folder ? PathIn(path, "config.json") : path), rules, givens);
  if (!folder) return;
  GiveCheckpoint(InspectCheckpoint(path), givens);
  givens.Set("model_source", "folder");
}

void GiveModelOf(const Launch& launch, const Environment& host, const CompatRules& rules, Givens& givens) try {
  GiveNamedModel(launch, host, rules, givens);
} catch (const Error& error) {
  givens.Set("model_error", error.what());
}

ModelSummary DescribeModel(const Request& request, const CompatRules& rules) {
  std::string path = request.model;
  if (!IsFolder(path) && !SizeOfFile(path) && LooksLikeHubId(path)) {
    if (std::string cached = FindInHubCaches({path}, EnvironmentOfProcess()); !cached.empty()) path = std::move(cached);
  }
  Givens givens;
  givens.Set("occasion", "model");
  GiveModelAt(path, rules, givens);
  Deduction deduction(rules, givens, request.all_facts);
  if (!deduction["layers"].known() && !deduction["model_type"].known() && !deduction["model_class"].known()) {
    throw Error(Error::Kind::kBadInput, path + ": is not a model's config: it names no model type and no layers");
  }
  const auto size = [&](std::string_view fact) {
    return deduction[fact].Integer() > 0 ? deduction[fact].Integer() : std::nullopt;
  };
  return {.knowledge_version = rules.version(),
          .language = request.language,
          .path = ValidUtf8(path),
          .parameters = size("parameters"),
          .weight_bytes = size("weight_bytes"),
          .kv_bytes_per_token = size("kv_bytes_per_token"),
          .missing_shards = ListOf(deduction.TextOf("missing_shards")),
          .truncated_shards = ListOf(deduction.TextOf("truncated_shards")),
          .pointer_shards = ListOf(deduction.TextOf("pointer_shards")),
          .facts = ReportedFacts(deduction,
                                 {"model_type", "model_class", "layers", "hidden_size", "heads", "kv_heads", "head_dim",
                                  "experts", "sliding_window", "checkpoint_dtype", "checkpoint_quantization",
                                  "parameters", "weight_bytes", "kv_bytes_per_token"},
                                 request.all_facts)};
}

}  // namespace inferdiag::core
