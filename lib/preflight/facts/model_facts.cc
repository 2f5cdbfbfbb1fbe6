#include "preflight/facts/model_facts.h"

#include "base/error.h"
#include "base/files.h"
#include "model/checkpoint.h"
#include "model/hub_cache.h"
#include "preflight/checks/check_results.h"

namespace inferdiag::core {
namespace {

void GiveCheckpoint(const Checkpoint& checkpoint, GivenFacts& givens) {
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

void GiveNamedModel(const Launch& launch, const Environment& host, const LaunchRules& rules, GivenFacts& givens) {
  Evaluator evaluator(rules, givens);
  const std::string model = evaluator.TextOf("model");
  const std::string home = ValueIn(host, "HOME");
  const std::string cache = evaluator.TextOf("model_cache");
  const HubModel hub{model, evaluator.TextOf("model_revision"), cache.empty() ? "" : HostPathOf(cache, launch, home)};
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

void GiveModelConfig(const ModelConfig& config, const LaunchRules& rules, GivenFacts& givens) {
  for (const auto& [path, text] : config) givens.facts["config." + path] = {Value(text)};
  givens.Set("model_source", "config");
  Evaluator evaluator(rules, givens);
  const NameMap<double> shares = QuantizedShares(rules.module_groups(), evaluator.TextOf("unquantized_modules"),
                                                 evaluator["layers"].Integer().value_or(1));
  for (const auto& [group, share] : shares) givens.facts["quantized." + group] = {Value(share)};
}

void GiveModelAt(const std::string& path, const LaunchRules& rules, GivenFacts& givens) {
  const bool folder = IsFolder(path);
  GiveModelConfig(ReadModelConfig(folder ? PathIn(path, "config.json") : path), rules, givens);
  if (!folder) return;
  GiveCheckpoint(InspectCheckpoint(path), givens);
  givens.Set("model_source", "folder");
}

void GiveModelOf(const Launch& launch, const Environment& host, const LaunchRules& rules, GivenFacts& givens) try {
  GiveNamedModel(launch, host, rules, givens);
} catch (const Error& error) {
  givens.Set("model_error", error.what());
}

ModelSummary DescribeModel(const Request& request, const LaunchRules& rules) {
  std::string path = request.model;
  if (!IsFolder(path) && !SizeOfFile(path) && LooksLikeHubId(path)) {
    if (std::string cached = FindInHubCaches({path}, EnvironmentOfProcess()); !cached.empty()) path = std::move(cached);
  }
  GivenFacts givens;
  givens.Set("occasion", "model");
  GiveModelAt(path, rules, givens);
  Evaluator evaluator(rules, givens, request.all_facts);
  if (!evaluator["layers"].known() && !evaluator["model_type"].known() && !evaluator["model_class"].known()) {
    throw Error(Error::Kind::kBadInput, path + ": is not a model's config: it names no model type and no layers");
  }
  const auto size = [&](std::string_view fact) {
    return evaluator[fact].Integer() > 0 ? evaluator[fact].Integer() : std::nullopt;
  };
  return {.knowledge_version = rules.version(),
          .language = request.language,
          .path = ValidUtf8(path),
          .parameters = size("parameters"),
          .weight_bytes = size("weight_bytes"),
          .kv_bytes_per_token = size("kv_bytes_per_token"),
          .missing_shards = ListOf(evaluator.TextOf("missing_shards")),
          .truncated_shards = ListOf(evaluator.TextOf("truncated_shards")),
          .pointer_shards = ListOf(evaluator.TextOf("pointer_shards")),
          .facts = ReportedFacts(evaluator,
                                 {"model_type", "model_class", "layers", "hidden_size", "heads", "kv_heads", "head_dim",
                                  "experts", "sliding_window", "checkpoint_dtype", "checkpoint_quantization",
                                  "parameters", "weight_bytes", "kv_bytes_per_token"},
                                 request.all_facts)};
}

}  // namespace inferdiag::core
