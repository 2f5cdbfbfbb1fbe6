#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "match/pattern.h"

namespace inferdiag::core {

// lib/knowledge as pack_knowledge.cc compiles it into the library, laid out so that a process reads only what it needs.
// The tables hold offsets, since the loader would have to patch every pointer.
struct PackedKnowledge {
  struct Slice {
    uint32_t offset;
    uint32_t size;
  };
  struct PatternEntry {
    Slice source;
    RequiredLiterals<Slice> literals;
  };
  // One list of one file, as JSON.
  struct List {
    Slice key;
    Slice file;
    Slice json;
  };
  struct RuleEntry {
    Slice id;
    Slice aliases;  // With spaces between them.
    Slice tags;     // With spaces between them.
    Slice file;
    Slice json;
    Slice patterns;  // These two are of `pattern_numbers`.
    Slice dump_patterns;
  };

  std::string_view date;
  uint64_t hash = 0;
  std::string_view text;                   // Ends with the padding that simdjson reads into.
  std::span<const PatternEntry> patterns;  // In order of source.
  std::span<const uint32_t> pattern_numbers;
  Slice context_patterns{};
  std::span<const List> lists;  // These two are in order of precedence.
  std::span<const RuleEntry> rules;
  std::span<const Slice> later;            // The members that were taken out of entries, as JSON.
  std::span<const uint32_t> engine_words;  // For EngineWords.

  std::string_view operator[](Slice slice) const { return text.substr(slice.offset, slice.size); }
  Pattern PatternOf(const PatternEntry& entry) const {
    const auto& [key, clauses, reads_digits] = entry.literals;
    return Pattern::Packed((*this)[entry.source], {(*this)[key], (*this)[clauses], reads_digits});
  }
};

extern const PackedKnowledge kPackedKnowledge;

}  // namespace inferdiag::core
