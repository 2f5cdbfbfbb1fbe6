#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/packed_knowledge.h"
#include "match/pattern.h"

namespace inferdiag::core {

class Json;

// Makes patterns of the strings in a knowledge file.
class PatternReader {
 public:
  // For a file that has not been checked: compiles each pattern and works out its literals.
  PatternReader() = default;
  // For what was checked at build time: compiles nothing.
  explicit PatternReader(const PackedKnowledge& packed) : packed_(&packed) {}

  bool checks() const { return packed_ == nullptr; }
  const PackedKnowledge* packed() const { return packed_; }

  // The string, with `before` and `after` round it.
  Pattern Plain(const Json& json, std::string_view before = "", std::string_view after = "");
  std::vector<Pattern> PlainList(const Json& json);
  // For patterns that are tried on every line, which must have literals.
  Pattern Gated(const Json& json);
  // For one that is tried at the start of every line. It is gated if it has literals.
  Pattern AtStart(const Json& json);
  std::vector<Pattern> GatedList(const Json& json);

  // Every source that has been checked, with its literals if it is gated.
  const NameMap<std::string>& checked() const { return checked_; }

 private:
  Pattern WithLiterals(const Pattern& pattern);

  const PackedKnowledge* packed_ = nullptr;
  NameMap<std::string> checked_;
};

}  // namespace inferdiag::core
