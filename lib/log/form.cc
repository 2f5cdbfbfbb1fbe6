#include "log/form.h"

#include <absl/strings/ascii.h>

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

Form* Forms::Add(std::string_view text, uint64_t hash) {
  if (count_ % kFormsPerBlock == 0) blocks_.push_back(std::make_unique<std::array<Form, kFormsPerBlock>>());
  Form& form = (*blocks_.back())[count_++ % kFormsPerBlock];
  // With an allowance for its entry, a peeling and a layout.
  Charge(sizeof(Form) + 160);
  uint32_t continuations = 0;
  for (const char byte : text) continuations += IsUtf8Continuation(byte) ? 1 : 0;
  form.size = text.size();
  form.width = text.size() - continuations;
  if (!plain()) by_hash_.Set(hash, &form);
  return &form;
}

void Forms::Forget() {
  by_hash_ = {};
  blocks_.clear();
  count_ = bytes_ = 0;
  ++generation_;
}

}  // namespace inferdiag::core
