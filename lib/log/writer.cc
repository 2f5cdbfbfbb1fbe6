#include "log/writer.h"

#include <algorithm>

namespace inferdiag::core {

Writers::Writers() {
  const auto nobody = std::make_shared<Writer>();
  nobody->self = nobody_ = nobody;
}

const Writer& Writers::Add(uint64_t key, const Writer& writer, std::span<const Peeling::Name> names,
                           std::string_view text, bool in_stream) {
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
  named->number = ++count_;
  by_key_.Set(key, named);
  return *named;
}

void Writers::ForgetAllBut(const Writer& kept) {
  const std::shared_ptr<const Writer> held = kept.self.lock();
  by_key_ = {};
  by_key_.Set(held->key, held);
}

}  // namespace inferdiag::core
