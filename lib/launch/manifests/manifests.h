#pragma once

#include <string>

#include "launch/command_reader.h"
#include "launch/manifests/yaml.h"

namespace inferdiag::core {

// These translate each container of a manifest into the terms of `docker run`, and pass it to `reader`:
//
//   services:
//     llm:
//       image: vllm/vllm-openai:v0.11.0        docker run --shm-size 8g --volume /data:/models
//       shm_size: 8g                      ->     vllm/vllm-openai:v0.11.0 --model /models/qwen
//       volumes: ["/data:/models"]
//       command: --model /models/qwen
//
// So the constraints need to know only one kind of container.
void ReadCompose(const Yaml& document, const std::string& file, CommandReader& reader);
void ReadKubernetes(const Yaml& document, const std::string& file, CommandReader& reader);

}  // namespace inferdiag::core
