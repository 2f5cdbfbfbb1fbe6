// A model's folder: its config, the index of its shards, and a shard.

#include "support.h"

namespace inferdiag::fuzz {

void Try(std::string_view input) {
  const auto [config, index, shard] = Parts<3>(input);
  // Such an index could name a file outside the folder.
  if (index.find_first_of("/\\") != std::string_view::npos) return;
  Scratch::Write("config.json", config);
  Scratch::Write("model.safetensors.index.json", index);
  Scratch::Write("model-1-of-1.safetensors", shard);

  const Report report = Model({.path = Scratch::Folder(), .all_facts = true});
  RequireSound(report);
  RequireSound(
      Preflight({.command = {"vllm serve m -tp 2"}, .device = "A100 80GB", .model_config = Scratch::Folder()}));
}

}  // namespace inferdiag::fuzz
