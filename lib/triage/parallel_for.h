#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>

namespace inferdiag::core {

// Those in the calling thread's affinity mask.
size_t UsableCores();

// Runs `work(index)` at once for each index below `size`: the first on the calling thread, and the rest on as many
// threads as the system gives, which take no signals. `wait` is called several times a second while only those are
// left. All have ended when this returns or throws what one threw.
void ParallelFor(size_t size, absl::FunctionRef<void(size_t)> work, absl::FunctionRef<void()> wait);

}  // namespace inferdiag::core
