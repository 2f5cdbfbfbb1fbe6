#include "log/form.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "base/vector_scan.h"

namespace inferdiag::core {

Formed Forms::Of(std::string_view text) {
  if (plain()) return {text, &Add(text)};
  if (buffer_.size() < text.size()) buffer_.resize(text.size());
  WriteForm(text, buffer_.data());
  const Key key{QuickHash(std::string_view(buffer_.data(), text.size())), text.size()};
  if (const auto found = by_key_.find(key); found != by_key_.end()) return {text, found->second};
  Form& form = Add(text);
  by_key_.emplace(key, &form);
  return {text, &form};
}

Form& Forms::Add(std::string_view text) {
  if (count_ % kFormsPerBlock == 0) blocks_.push_back(std::make_unique<std::array<Form, kFormsPerBlock>>());
  Form& form = (*blocks_.back())[count_++ % kFormsPerBlock];
  // With an allowance for its entry, a peeling and a match.
  Charge(sizeof(Form) + 128);
  uint32_t continuations = 0;
  for (const char byte : text) continuations += IsUtf8Continuation(byte) ? 1 : 0;
  form.width = text.size() - continuations;
  form.has_controls = text.find('\x1B') != std::string_view::npos || text.find('\0') != std::string_view::npos;
  return form;
}

void Forms::KeepInBounds() {
  if (bytes_ <= limits::kFormBytes) return;
  by_key_.clear();
  blocks_.clear();
  count_ = bytes_ = 0;
  ++generation_;
}

}  // namespace inferdiag::core
