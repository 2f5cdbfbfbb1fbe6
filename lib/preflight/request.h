#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/language.h"
#include "model/model_config.h"
#include "preflight/cluster/cluster_node.h"

namespace inferdiag::core {

class Json;

// What a caller asks before a launch; inferdiag.h lists the keys. An empty string was not given.
struct Request {
  std::string device;
  std::optional<int64_t> count;
  std::optional<int64_t> memory_mib;
  std::string devices_from;
  std::chrono::milliseconds probe_timeout{5000};
  std::vector<ClusterNode> nodes;

  std::string engine;
  NameMap<std::string> versions;

  std::string dtype;
  std::string quantization;
  std::string kv_cache_dtype;
  std::string attention_backend;

  std::vector<std::string> command;
  std::string launch;
  std::string model;
  std::optional<ModelConfig> config;

  NameMap<std::string> facts;
  bool all_facts = false;
  bool may_inspect = true;  // False for a rule's example.
  Language language = Language::kEnglish;
};

// Fails on a key that is not among `keys`.
Request ReadRequest(const Json& json, std::initializer_list<std::string_view> keys);

}  // namespace inferdiag::core
