#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launch/engine.h"
#include "launch/shell/word.h"

namespace inferdiag::core {

// Reads them as argparse does. Flags get their full names, and a switch the value "true" or "false".
std::vector<Option> ReadArguments(std::span<const Word> words, const Engine& engine);

// The known flag that an unknown one may be a slip for; empty if none is near.
std::string LikelyFlag(std::string_view name, const Engine& engine);

// "docker run"'s own options, up to the image. Takes them off `words`.
std::vector<Option> TakeDockerOptions(std::span<const Word>& words);

}  // namespace inferdiag::core
