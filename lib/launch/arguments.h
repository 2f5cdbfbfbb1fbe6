#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launch/engine.h"
#include "launch/shell/word.h"

namespace inferdiag::core {

// Reads an engine's arguments as Python's argparse does. Each flag gets its full name, and a switch gets "true" or
// "false":
//
//   -tp 2                        tensor_parallel_size = 2
//   --max-model-l=4096           max_model_len = 4096
//   --no-enable-prefix-caching   enable_prefix_caching = false
std::vector<Option> ReadArguments(std::span<const Word> words, const Engine& engine);

// The known flag that the user may have meant. Empty if no flag is similar.
std::string ClosestFlag(std::string_view name, const Engine& engine);

// Reads the options of `docker run` up to the image, and removes them from `words`.
std::vector<Option> TakeDockerOptions(std::span<const Word>& words);

}  // namespace inferdiag::core
