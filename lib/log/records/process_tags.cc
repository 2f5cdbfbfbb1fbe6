#include "log/records/process_tags.h"

#include <algorithm>

#include "base/hash.h"
#include "base/limits.h"

namespace inferdiag::core {

const ProcessTagTable::Tags& ProcessTagTable::With(const ProcessTags& outer, const ParsedPrefix& prefix,
                                                   std::string_view text) {
  using Field = ParsedPrefix::Name::Field;
  const bool in_stream = prefix.prefix->kind != Prefix::Kind::kHeader && prefix.prefix->json_fields.empty();
  uint64_t key = outer.key;
  for (const auto& [field, value] : prefix.names) {
    key = StableHash(value.In(text), key + (2 * static_cast<uint64_t>(field) + (in_stream ? 1 : 2)) * kHashSeed);
  }
  if (const auto known = by_key_.find(key); known != by_key_.end()) return known->second;

  ProcessTags tags = outer;
  // A pid from an outer prefix is that of whatever started this process.
  if (std::ranges::count(prefix.names, Field::kProcess, &ParsedPrefix::Name::field) > 0) tags.id.pid.reset();
  for (const auto& [field, span] : prefix.names) {
    const std::string_view value = Head(span.In(text), limits::kValueBytes);
    tags.id.Set(NameOf(field), value);
    if (in_stream && field != Field::kDevice) tags.stream.append(value) += '/';
  }
  tags.identity = tags.id.Identity();
  tags.key = key;
  if (!tags.stream.empty()) tags.stream_key = StableHash(tags.stream);
  if (by_key_.size() >= 4 * limits::kProcesses) by_key_.clear();
  return by_key_[key] = std::make_shared<const ProcessTags>(std::move(tags));
}

}  // namespace inferdiag::core
