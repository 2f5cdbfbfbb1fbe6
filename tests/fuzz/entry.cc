#include "support.h"

// Any input may be refused, but none is the library's own fault.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    inferdiag::fuzz::Try({reinterpret_cast<const char*>(data), size});
  } catch (const inferdiag::Error& error) {
    inferdiag::fuzz::Require(error.status() < INFERDIAG_OUT_OF_MEMORY, error.what());
  }
  return 0;
}
