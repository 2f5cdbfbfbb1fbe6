#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>
#include <string_view>

#include "log/level.h"
#include "log/parse/recall.h"

namespace inferdiag::core {

struct Prefix;

// What a prefix says, and what it leaves of the text.
struct Peeling {
  struct Name {
    std::string_view field;  // Of an Origin, or "tag".
    Span value;
  };

  const Prefix* prefix = nullptr;
  absl::InlinedVector<Name, 3> names;
  bool in_stream = false;     // A header's names are not part of the stream.
  bool more_follows = false;  // A container runtime cut the line here.
  std::optional<Level> level;
  std::optional<Level> record_level;  // See Record.
  Span time;
  Span logger;
  Span repeats;
  uint32_t size = 0;
  uint32_t suffix_size = 0;

  std::string_view RestOf(std::string_view text) const { return text.substr(size, text.size() - size - suffix_size); }

  // For a hash of the name that goes on from `key`. A field is static text, so its address will do.
  uint64_t SeedFor(const Name& name, uint64_t key) const {
    return key + (2 * reinterpret_cast<uintptr_t>(name.field.data()) + (in_stream ? 1 : 0)) * kHashSeed;
  }

  // Adds a capture, `value`, which lies within `text`. Names that are not a field's are ignored.
  void AddField(std::string_view name, std::string_view value, std::string_view text);
};

}  // namespace inferdiag::core
