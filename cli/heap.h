#pragma once

namespace inferdiag::cli {

// Asks the kernel to back the start of the heap with huge pages. A scan allocates several megabytes in small pieces,
// and touching each 4 KiB page for the first time takes a tenth of a short run. Only the program does this, because
// the library must leave its host's heap alone.
void UseHugePagesForHeap();

}  // namespace inferdiag::cli
