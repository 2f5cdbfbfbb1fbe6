#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "base/hash.h"
#include "base/hash_table.h"
#include "base/limits.h"
#include "log/parse/naming.h"
#include "log/parse/peeling.h"
#include "log/process_id.h"

namespace inferdiag::core {

// Who printed a line. All the lines that name it alike share one.
struct Writer {
  ProcessId process_id;
  std::string stream;                // The tags that all its lines carry, outermost first.
  uint64_t stream_key = 0;           // A hash of that; zero if there are none.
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

  // `writer` with what one prefix adds.
  const Writer& Named(const Writer& writer, const Peeling& peeling, std::string_view text) {
    uint64_t key = writer.key;
    for (const Peeling::Name& name : peeling.names) key = StableHash(name.value.In(text), peeling.SeedFor(name, key));
    const std::shared_ptr<const Writer>* found = by_key_.Find(key);
    return found != nullptr ? **found : Add(key, writer, peeling, text);
  }

  const Writer& Of(const Naming& naming, std::string_view line) {
    const uint64_t key = naming.KeyIn(line);
    Recent& recent = recent_[key % recent_.size()];
    if (recent.key != key || key == 0) [[unlikely]] {
      recent = {key, &StepByStep(naming, line)};
    }
    return *recent.writer;
  }

  // Over the limit, forgets all but these.
  void KeepInBounds(const Writer& one, const Writer& other);

 private:
  struct Recent {
    uint64_t key = 0;  // A Naming's.
    const Writer* writer = nullptr;
  };

  const Writer& StepByStep(const Naming& naming, std::string_view line);
  const Writer& Add(uint64_t key, const Writer& writer, const Peeling& peeling, std::string_view text);

  std::shared_ptr<const Writer> nobody_;
  HashTable<std::shared_ptr<const Writer>> by_key_;
  std::array<Recent, 128> recent_;
  uint64_t count_ = 0;
};

}  // namespace inferdiag::core
