#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "log/level.h"
#include "log/parse/log_formats.h"
#include "match/span.h"

namespace inferdiag::core {

// One prefix at the start of a text, and where its fields are.
struct ParsedPrefix {
  // Something that tells which process printed the line.
  struct Name {
    enum class Field { kHost, kContainer, kProcess, kPid, kRank, kDevice, kTag };

    Field field;
    Span value;
  };

  const Prefix* prefix = nullptr;
  uint32_t size = 0;
  uint32_t suffix_size = 0;

  absl::InlinedVector<Name, 3> names;
  std::optional<Level> level;
  std::optional<Level> record_level;  // See LineHeader.
  Span time;
  Span logger;
  Span repeats;
  bool more_follows = false;  // A container runtime cut a long line here.

  std::string_view RestOf(std::string_view text) const { return text.substr(size, text.size() - size - suffix_size); }

  // A progress bar with nothing after it is the message, and not a prefix.
  bool IsMessageOf(std::string_view text) const {
    return prefix->kind == Prefix::Kind::kProgress && Trim(text.substr(size)).empty();
  }

  // Takes a pattern's capture, `value`, which lies within `text`. A name that is no field's is ignored.
  void AddField(std::string_view name, std::string_view value, std::string_view text);
};

constexpr auto NamesOf(ParsedPrefix::Name::Field /*unused*/) {
  return EnumNames("host", "container", "process", "pid", "rank", "device", "tag");
}

}  // namespace inferdiag::core
