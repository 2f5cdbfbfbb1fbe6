#pragma once

#include <cstdint>
#include <utility>

#include "base/hash.h"

namespace inferdiag::core {

// A text's hash and its size. The caches keep no text, so two texts with one key would be taken for each other. With
// 64 bits that is too rare to matter, and since the sizes agree, no cached offset could point outside the text.
using CacheKey = std::pair<uint64_t, size_t>;

// An address differs between processes, so nobody can prepare lines whose hashes collide.
inline uint64_t CacheSeed(const void* cache) { return reinterpret_cast<uintptr_t>(cache) * kHashSeed; }

}  // namespace inferdiag::core
