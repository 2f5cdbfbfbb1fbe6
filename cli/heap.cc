#include "heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace inferdiag::cli {

void UseHugePagesForHeap() {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
  constexpr size_t kHugePageBytes = size_t{2} << 20U;
  constexpr int kBytes = 24 << 20;
  // Where the usual pages are larger, as on some Arm hosts, a huge page is far too large.
  if (sysconf(_SC_PAGESIZE) != 4096) return;
  // With these, the block comes from the heap, and stays there once it is freed. It takes memory only as it is used.
  if (mallopt(M_MMAP_THRESHOLD, kBytes + 1024) == 0 || mallopt(M_TRIM_THRESHOLD, 2 * kBytes) == 0) return;
  char* const block = static_cast<char*>(std::malloc(kBytes));
  if (block == nullptr) return;
  const size_t unaligned = -reinterpret_cast<uintptr_t>(block) % kHugePageBytes;
  madvise(block + unaligned, kBytes - kHugePageBytes, MADV_HUGEPAGE);
  // The part before the first huge page is given up, so that it is not used first.
  [[maybe_unused]] static void* const given_up = std::realloc(block, unaligned + 1);
#endif
}

}  // namespace inferdiag::cli
