#pragma once

#include <optional>

#include "redact/engine_words.h"
#include "result/result.h"

// Both mask whole texts, before any renderer shortens one and so cuts a secret off from its name.
namespace inferdiag::core {

// Nothing if it holds no secret. A preflight's corrected launch stays as it is, since its caller gave that and will run
// it.
std::optional<Result> WithoutSecrets(const Result& result);

// Also without free text, public addresses and users' names.
Result ForSharing(const Result& result, const EngineWords& words);

}  // namespace inferdiag::core
