#include "log/parse/form.h"

#include <absl/strings/ascii.h>

#include <array>

#include "base/text.h"

namespace inferdiag::core {

uint64_t OpeningOf(Formed text) {
  if (text.form->opening != 0) return text.form->opening;
  std::array<char, 48> opening{};
  size_t size = 0;
  for (const char byte : text.text) {
    if (!absl::ascii_isdigit(byte)) opening[size++] = byte;
    if (size == opening.size()) break;
  }
  return text.form->opening = StableHash({opening.data(), size});
}

uint64_t GistOf(Formed text) {
  constexpr size_t kBytes = 300;
  if (text.form->gist == 0) text.form->gist = StableHash(MaskNumbers(Head(text.text, kBytes)));
  return text.form->gist;
}

}  // namespace inferdiag::core
