#include "log/writer.h"

#include <algorithm>

#include "base/limits.h"

namespace inferdiag::core {

Writers::Writers() {
  const auto nobody = std::make_shared<Writer>();
  nobody->self = nobody_ = nobody;
}

const Writer& Writers::Named(const Writer& writer, std::span<const Peeling::Name> names, std::string_view text,
                             bool in_stream) {
  size_t key = writer.key + (in_stream ? 1 : 0);
  // A name's field is text that lasts as long as the catalogue, so its address will do.
  for (const auto& [field, value] : names) {
    key = absl::HashOf(key, static_cast<const void*>(field.data()),
                       absl::string_view(text.data() + value.begin, value.size));
  }
  if (const auto found = by_key_.find(key); found != by_key_.end()) return *found->second;

  const auto named = std::make_shared<Writer>(writer);
  if (std::ranges::count(names, "process", &Peeling::Name::field) > 0) named->origin.pid.reset();
  for (const auto& [field, span] : names) {
    const std::string_view value = Head(span.In(text), limits::kValueBytes);
    named->origin.Set(field, value);
    if (in_stream && field != "device") named->stream.append(value) += '/';
  }
  named->identity = named->origin.Identity();
  named->self = named;
  named->key = key;
  return *by_key_.emplace(key, named).first->second;
}

void Writers::KeepInBounds(const Writer& kept) {
  if (by_key_.size() <= 4 * limits::kProcesses) return;
  const std::shared_ptr<const Writer> held = kept.self.lock();
  by_key_.clear();
  by_key_.emplace(held->key, held);
}

}  // namespace inferdiag::core
