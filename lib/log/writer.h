#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "log/form.h"
#include "log/origin.h"

namespace inferdiag::core {

// Who printed a line. All the lines that name it alike share one.
struct Writer {
  Origin origin;
  std::string stream;                // The tags that all its lines carry, outermost first.
  std::string identity;              // The origin's.
  std::weak_ptr<const Writer> self;  // For whoever keeps a record.
  size_t key = 0;                    // Zero only for a line that names nobody.
};

// The writers that a source has named lately.
class Writers {
 public:
  Writers();

  const Writer& nobody() const { return *nobody_; }

  // `writer` with what one prefix adds. A header's names are not part of the stream.
  const Writer& Named(const Writer& writer, std::span<const Peeling::Name> names, std::string_view text,
                      bool in_stream);

  // Over the limit, forgets all but one.
  void KeepInBounds(const Writer& kept);

 private:
  std::shared_ptr<const Writer> nobody_;
  absl::flat_hash_map<size_t, std::shared_ptr<const Writer>> by_key_;
};

}  // namespace inferdiag::core
