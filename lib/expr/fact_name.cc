#include "expr/fact_name.h"

#include <array>
#include <atomic>
#include <functional>
#include <memory>

namespace inferdiag::core {
namespace {

using Bucket = std::atomic<const FactName::Entry*>;

// The table has no lock. If the host forked while a thread held one, the child could never take it.
Bucket& BucketFor(std::string_view text) {
  static constinit std::array<Bucket, 2048> buckets{};
  return buckets[std::hash<std::string_view>()(text) % buckets.size()];
}

const FactName::Entry* FindInBucket(const FactName::Entry* entry, std::string_view text) {
  while (entry != nullptr && entry->text != text) entry = entry->next;
  return entry;
}

const FactName::Entry* Intern(std::string_view text) {
  static constinit std::atomic<size_t> next_index = 0;
  Bucket& bucket = BucketFor(text);
  // Tries again if another thread added to the bucket at the same time.
  for (const FactName::Entry* first = bucket.load();;) {
    if (const FactName::Entry* found = FindInBucket(first, text)) return found;
    auto added = std::make_unique<FactName::Entry>(FactName::Entry{std::string(text), next_index++, first});
    if (bucket.compare_exchange_strong(first, added.get())) return added.release();
  }
}

}  // namespace

FactName::FactName(std::string_view text) : entry_(Intern(text)) {}

std::optional<FactName> FactName::Find(std::string_view text) {
  const Entry* entry = FindInBucket(BucketFor(text).load(), text);
  return entry == nullptr ? std::nullopt : std::optional(FactName(entry));
}

}  // namespace inferdiag::core
