#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/hash.h"
#include "base/hash_table.h"
#include "base/limits.h"
#include "log/form.h"
#include "log/origin.h"

namespace inferdiag::core {

// Who printed a line. All the lines that name it alike share one.
struct Writer {
  Origin origin;
  std::string stream;                // The tags that all its lines carry, outermost first.
  std::string identity;              // The origin's.
  std::weak_ptr<const Writer> self;  // For whoever keeps a record.
  uint64_t key = 0;                  // A hash of its names.
  uint64_t number = 0;               // In order of appearance in a source. Zero is for a line that names nobody.
};

// The writers that a source has named lately.
class Writers {
 public:
  Writers();

  const Writer& nobody() const { return *nobody_; }

  // `writer` with what one prefix adds. A header's names are not part of the stream.
  const Writer& Named(const Writer& writer, std::span<const Peeling::Name> names, std::string_view text,
                      bool in_stream) {
    uint64_t key = writer.key + (in_stream ? 1 : 0);
    // A name's field is text that lasts as long as the catalogue, so its address will do.
    for (const auto& [field, value] : names) {
      key = StableHash(value.In(text), key + reinterpret_cast<uintptr_t>(field.data()) * kHashSeed);
    }
    const std::shared_ptr<const Writer>* found = by_key_.Find(key);
    return found != nullptr ? **found : Add(key, writer, names, text, in_stream);
  }

  // Over the limit, forgets all but one.
  void KeepInBounds(const Writer& kept) {
    if (by_key_.size() > 4 * limits::kProcesses) ForgetAllBut(kept);
  }

 private:
  const Writer& Add(uint64_t key, const Writer& writer, std::span<const Peeling::Name> names, std::string_view text,
                    bool in_stream);
  void ForgetAllBut(const Writer& kept);

  std::shared_ptr<const Writer> nobody_;
  HashTable<std::shared_ptr<const Writer>> by_key_;
  uint64_t count_ = 0;
};

}  // namespace inferdiag::core
