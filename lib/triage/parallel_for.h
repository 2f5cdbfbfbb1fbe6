#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>

namespace inferdiag::core {

// The number of cores in the calling thread's affinity mask.
size_t UsableCores();

// Runs `work(index)` in parallel for each index below `size`. Index 0 runs on the calling thread, and each other index
// on a new thread that receives no signals. If the system refuses a thread, the remaining indexes are not run.
// After its own work, the calling thread calls `wait` several times a second until the other threads end. An exception
// from `work` is thrown here, after all the threads have ended.
void ParallelFor(size_t size, absl::FunctionRef<void(size_t)> work, absl::FunctionRef<void()> wait);

}  // namespace inferdiag::core
