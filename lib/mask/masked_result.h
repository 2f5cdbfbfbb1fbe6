#pragma once

#include <optional>

#include "mask/engine_words.h"
#include "result/result.h"

// Masks a whole result. This must happen before rendering, because a renderer shortens long texts and could separate a
// secret from the name that identifies it.
namespace inferdiag::core {

// Masks secrets only, and returns nothing if there are none. A preflight's suggested command is not masked, because the
// caller supplied it and is going to run it.
std::optional<Result> WithoutSecrets(const Result& result);

// Masks secrets, free text, public addresses and user names.
Result ForSharing(Result result, EngineWords words);

}  // namespace inferdiag::core
