#include "log/parse/writer.h"

#include <algorithm>
#include <array>

namespace inferdiag::core {

Writers::Writers() {
  const auto nobody = std::make_shared<Writer>();
  nobody->self = nobody_ = nobody;
}

[[gnu::noinline]] const Writer& Writers::Add(uint64_t key, const Writer& writer, const Peeling& peeling,
                                             std::string_view text) {
  const auto named = std::make_shared<Writer>(writer);
  if (std::ranges::count(peeling.names, "process", &Peeling::Name::field) > 0) named->process_id.pid.reset();
  for (const auto& [field, span] : peeling.names) {
    const std::string_view value = Head(span.In(text), limits::kValueBytes);
    named->process_id.Set(field, value);
    if (peeling.in_stream && field != "device") named->stream.append(value) += '/';
  }
  if (!named->stream.empty()) named->stream_key = StableHash(named->stream);
  named->identity = named->process_id.Identity();
  named->self = named;
  named->key = key;
  named->number = ++count_;
  by_key_.Set(key, named);
  return *named;
}

[[gnu::noinline]] const Writer& Writers::StepByStep(const Naming& naming, std::string_view line) {
  const Writer* writer = nobody_.get();
  for (const auto& [peeling, begin] : naming.steps()) writer = &Named(*writer, *peeling, line.substr(begin));
  return *writer;
}

void Writers::KeepInBounds(const Writer& one, const Writer& other) {
  if (by_key_.size() <= 4 * limits::kProcesses) return;
  const std::array kept = {one.self.lock(), other.self.lock()};
  by_key_ = {};
  recent_ = {};
  for (const std::shared_ptr<const Writer>& writer : kept) by_key_.Set(writer->key, writer);
}

}  // namespace inferdiag::core
