// What a scanner exports for another to merge.

#include "support.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

// An export holds only for one version of the knowledge, so the seeds are logs, and become exports here.
extern "C" __attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                                                                 size_t most, unsigned /*seed*/) {
  char* text = reinterpret_cast<char*>(data);
  if (size > 0 && text[0] == '{') return LLVMFuzzerMutate(data, size, most);
  return inferdiag::Scanner().Feed({text, size}).Export().copy(text, most);
}

namespace inferdiag::fuzz {

void Try(std::string_view input) {
  // A log that is a seed has to reach new code, or it would be dropped before it became an export.
  const std::string partial = input.starts_with('{') ? std::string(input) : Scanner().Feed(input).Export();
  RequireSound(Scanner().Merge(partial).Finish());
}

}  // namespace inferdiag::fuzz
